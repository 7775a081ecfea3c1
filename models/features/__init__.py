"""How the papers' members read a text. Training and serving share it, so it needs no torch."""
