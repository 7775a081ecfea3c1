"""Zhao, Xiong and Tang: HITSZ-ICRC at SMM4H 2020."""
