"""The encoder that all the classifiers and taggers share."""

from collections.abc import Iterator, Sequence

import torch
from torch.nn.functional import cross_entropy, dropout, gelu

from adrwatch.models.tasks import BEGIN, INSIDE, OUTSIDE, POST_TASKS, SPAN_TASKS, TAGS
from adrwatch.models.training.corpus import Example, Span
from adrwatch.models.training.networks.backbone import Backbone, mean
from adrwatch.models.training.soft_labels import shares_of

UNKNOWN = -100  # cross_entropy skips it
# Losses are summed over posts or tokens, so a token weighs less.
LOSS_WEIGHTS = {"mention": 0.3, "adr": 1.2, "intake": 1.0, "reaction": 0.2, "drug": 0.05}
EARLY_EXIT_WEIGHT = 0.25


class Exit(torch.nn.Module):
    """A head for each task, on the vectors that come out of the first `depth` layers."""

    def __init__(self, depth: int, width: int) -> None:
        super().__init__()
        self.depth, self.hidden = depth, torch.nn.Linear(width, width)
        sizes = {**POST_TASKS, **dict.fromkeys(SPAN_TASKS, len(TAGS))}
        self.heads = torch.nn.ModuleDict({task: torch.nn.Linear(width, size) for task, size in sizes.items()})

    def forward(self, tokens: torch.Tensor, mask: torch.Tensor) -> dict[str, torch.Tensor]:
        posts = mean(tokens, mask)
        posts = posts + gelu(self.hidden(dropout(posts, 0.1, self.training)))
        return {task: head(posts if task in POST_TASKS else tokens) for task, head in self.heads.items()}


class PostEncoder(Backbone):
    """Besides the last, it has exits at which a clear case can leave early."""

    task_weights = LOSS_WEIGHTS

    def __init__(self, pretrained: str) -> None:
        super().__init__(pretrained)
        # The corpora hold few of the vocabulary's words, and moving those would part them from the rest.
        self.bert.embeddings.word_embeddings.requires_grad_(False)
        layers = self.bert.config.num_hidden_layers
        self.exits = [Exit(depth, self.width) for depth in sorted({layers // 4, layers // 2, layers} - {0})]
        self._registered = torch.nn.ModuleList(self.exits)

    @property
    def depths(self) -> list[int]:
        return [way_out.depth for way_out in self.exits]

    def answer(self, depth: int, tokens: torch.Tensor, mask: torch.Tensor) -> dict[str, torch.Tensor]:
        return self.exits[self.depths.index(depth)].forward(tokens, mask)

    def loss(self, batch: Sequence[Example]) -> torch.Tensor:
        encodings, layers, mask = self.read_layers([example.text for example in batch])
        targets = {task: torch.tensor([shares_of(example, task) for example in batch]) for task in POST_TASKS}
        for task in SPAN_TASKS:
            targets[task] = torch.full(mask.shape, UNKNOWN)
            for row, example, encoding in zip(targets[task], batch, encodings, strict=True):
                if task in example.spans:
                    row[: len(encoding)] = torch.tensor(list(tags(encoding.offsets, example.spans[task])))
            targets[task] = targets[task].flatten()
        losses = [
            (1 if way_out is self.exits[-1] else EARLY_EXIT_WEIGHT)
            * LOSS_WEIGHTS[task]
            * cross_entropy(logits.flatten(0, -2), targets[task].to(self.device), reduction="sum")
            for way_out in self.exits
            for task, logits in way_out(layers[way_out.depth], mask).items()
        ]
        return torch.stack(losses).sum() / len(batch)


def tags(tokens: Sequence[Span], spans: Sequence[Span]) -> Iterator[int]:
    previous = None
    for start, end in tokens:
        span = next((span for span in spans if start < span[1] and end > span[0]), None)
        yield OUTSIDE if span is None else INSIDE if span == previous else BEGIN
        previous = span
