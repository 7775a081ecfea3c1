"""Cut a WordPiece vocabulary down to the pieces that matter. Its vectors are half of a small encoder's size."""

import json
from collections import Counter
from collections.abc import Iterable

import torch
from tokenizers import Tokenizer

from adrwatch.models.training.networks.backbone import Backbone


def piece_counts(tokenizer: Tokenizer, texts: Iterable[str]) -> Counter[int]:
    return Counter(piece for text in texts for piece in tokenizer.encode(text).ids)


def prune_vocabulary(network: Backbone, counts: Counter[int], size: int) -> None:
    """Keep the `size` pieces with the highest counts. A word that loses its piece is spelt from shorter ones.

    Call it before the optimizer is made. A vocabulary of another kind than WordPiece is left whole.
    """
    layout = json.loads(network.tokenizer.to_str())
    if layout["model"]["type"] != "WordPiece":
        return
    pieces: dict[int, str] = {number: piece for piece, number in layout["model"]["vocab"].items()}
    needed = {token["id"] for token in layout["added_tokens"]}
    needed |= {number for number, piece in pieces.items() if piece.isascii() and len(piece.removeprefix("##")) == 1}
    # Ties go to the lower number, which is the commoner piece in the pretraining text.
    plain = [number for number, piece in pieces.items() if counts[number] or (piece.isascii() and piece[0] != "[")]
    kept = sorted(sorted({*plain, *needed}, key=lambda number: (number not in needed, -counts[number], number))[:size])
    renumbered = {old: new for new, old in enumerate(kept)}

    layout["model"]["vocab"] = {pieces[old]: new for old, new in renumbered.items()}
    for token in layout["added_tokens"]:
        token["id"] = renumbered[token["id"]]
    for token in layout["post_processor"]["special_tokens"].values():
        token["ids"] = [renumbered[old] for old in token["ids"]]
    network.tokenizer = Tokenizer.from_str(json.dumps(layout))

    config, table = network.bert.config, network.bert.get_input_embeddings()
    config.vocab_size, config.pad_token_id = len(kept), renumbered[config.pad_token_id]
    table.num_embeddings, table.padding_idx = config.vocab_size, config.pad_token_id
    table.weight = torch.nn.Parameter(table.weight.detach()[kept])
