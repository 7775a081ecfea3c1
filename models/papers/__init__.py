"""Training the systems of UKNLP (SMM4H 2017) and HITSZ (SMM4H 2020). `systems` lists them, and `build` trains one."""
