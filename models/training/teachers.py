"""Distillation: other bundles, as a rule larger ones, give their opinion of each training post."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from adrwatch.models import Models
from adrwatch.models.batching import in_batches
from adrwatch.models.serving.reader import Reading
from adrwatch.models.training.soft_labels import Opinion

_AT_ONCE = 512


def opinions(teachers: Sequence[Path], texts: Sequence[str]) -> list[Opinion]:
    """The teachers' mean probabilities for each text."""
    panel = [Models(folder, threads=torch.get_num_threads()) for folder in teachers]
    batches = in_batches(texts, _AT_ONCE)
    return [_mean(said) for batch in batches for said in zip(*(one.read(batch) for one in panel), strict=True)]


def _mean(readings: Sequence[Reading]) -> Opinion:
    adr = float(np.mean([reading.adr for reading in readings]))
    return {"adr": [1 - adr, adr], "intake": np.mean([reading.intake for reading in readings], 0).tolist()}
