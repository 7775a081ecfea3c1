"""Make a trained encoder several times cheaper: cut what matters least, and let the rest imitate the whole."""

from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from safetensors.torch import load, save

from adrwatch.models.training.corpus import Example
from adrwatch.models.training.loop import fit
from adrwatch.models.training.networks.backbone import Backbone
from adrwatch.models.training.shrinking.pruning import prune
from adrwatch.models.training.shrinking.student import Student
from adrwatch.models.training.steps import kept

Batches = list[list[Example]]

MEASURED_BATCHES = 40
HEAD_RATE = 3e-4


def shrink(
    network: Backbone, rounds: Sequence[tuple[float, float]], epoch: Callable[[], Batches], rate: float, work: Path
) -> None:
    """Each round gives the share of the layers' work that is to remain, and the epochs in which to recover."""
    student = Student(network)
    for share, epochs in rounds:
        batches = epoch()
        wanted = max(round(epochs * len(batches)), 1)
        while len(batches) < wanted:
            batches += epoch()
        _cut(student, share, batches[:MEASURED_BATCHES], work / f"{share}.safetensors")
        fit(student, batches[:wanted], network.optimizer(rate, HEAD_RATE), work / f"{share}.pt")


def _cut(student: Student, share: float, batches: Batches, saved: Path) -> None:
    def pruned() -> bytes:
        torch.manual_seed(0)  # a resumed run has skipped the steps that moved it
        prune(student.network, share, (student.wobble(batch) for batch in batches))
        return save(student.network.bert.encoder.state_dict())

    weights = load(kept(saved, pruned))
    for name, weight in weights.items():
        layer, _, part = name.rpartition(".")
        setattr(student.network.bert.encoder.get_submodule(layer), part, torch.nn.Parameter(weight))
