"""An encoder that codes a phrase by its cosine with one vector for each term.

A term's names are among its examples, so a phrase also comes to lie near the names of its term.
"""

from collections.abc import Sequence

import torch
from tokenizers.processors import TemplateProcessing
from torch.nn.functional import cross_entropy, normalize

from adrwatch.models.tasks import NORM
from adrwatch.models.training.corpus import Example
from adrwatch.models.training.networks.backbone import Backbone, mean

SHARPNESS = 20.0  # turns cosines into logits
LOSS_WEIGHTS = {NORM: 1.0}


class PhraseEncoder(Backbone):
    task_weights = LOSS_WEIGHTS

    def __init__(self, pretrained: str, terms: int) -> None:
        super().__init__(pretrained)
        self.terms = torch.nn.Parameter(torch.zeros(terms, self.width))
        # A phrase has four tokens or so, so the closing one would be a sixth of the work. It adds nothing.
        empty = self.tokenizer.encode("")
        opening = (empty.tokens[0], empty.ids[0])
        self.tokenizer.post_processor = TemplateProcessing(f"{opening[0]} $A", special_tokens=[opening])

    def shorten(self, layers: int) -> None:
        """Keep the lowest layers and the top one, which the pretrained sentence vectors depend on most."""
        stack = self.bert.encoder.layer
        del stack[layers - 1 : -1]
        self.bert.config.num_hidden_layers = len(stack)

    @torch.no_grad()
    def start_from(self, examples: Sequence[Example]) -> None:
        """Put each term at the mean of its examples, so that one known only by its name is reachable too."""
        self.terms.index_add_(0, self.labels(examples), self.vectors(examples))
        self.terms.copy_(normalize(self.terms))

    @torch.no_grad()
    def vectors(self, examples: Sequence[Example]) -> torch.Tensor:
        vectors = torch.zeros(len(examples), self.width)
        for batch in torch.split(torch.tensor([*map(self.length, examples)]).argsort(stable=True), 128):
            vectors[batch] = self([examples[n] for n in batch])
        return vectors

    def forward(self, batch: Sequence[Example]) -> torch.Tensor:
        return normalize(self.read([example.text for example in batch])[2])

    def logits(self, vectors: torch.Tensor) -> torch.Tensor:
        return SHARPNESS * vectors @ normalize(self.terms).T

    def answer(self, depth: int, tokens: torch.Tensor, mask: torch.Tensor) -> dict[str, torch.Tensor]:
        return {NORM: self.logits(normalize(mean(tokens, mask)))}

    def loss(self, batch: Sequence[Example]) -> torch.Tensor:
        return cross_entropy(self.logits(self(batch)), self.labels(batch))

    def labels(self, batch: Sequence[Example]) -> torch.Tensor:
        return torch.tensor([example.classes[NORM] for example in batch], device=self.device)
