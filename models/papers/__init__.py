"""The systems of UKNLP (SMM4H 2017) and HITSZ (SMM4H 2020). `systems` lists them, and `build` trains one.

Only `phrase_finder`, `uknlp.tokens`, `uknlp.features` and `hitsz.inputs` are needed to serve them.
"""
