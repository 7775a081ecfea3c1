"""Han, Tran, Rios and Kavuluru: Team UKNLP at SMM4H 2017."""
