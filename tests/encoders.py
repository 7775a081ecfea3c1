"""Untrained encoders, small enough to train in a test."""

import string

import torch
from transformers import BertConfig, BertModel, BertTokenizer

SIZES = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 64, "initializer_range": 0.2}


def tiny_bert(folder, words, layers):
    """It spells out any word but these."""
    letters = [prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase]
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *words]
    BertTokenizer({token: n for n, token in enumerate(vocabulary)}).save_pretrained(folder)
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(vocabulary), num_hidden_layers=layers, **SIZES)).save_pretrained(folder)
    return str(folder)
