"""Choose each task's score scale and threshold on the corpus's dev files. No network's weight is fitted to them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy.optimize import minimize

from adrwatch.models import Models
from adrwatch.models.bundle import Thresholds
from adrwatch.models.members import Probabilities
from adrwatch.models.serving.calibration import Calibration, OperatingPoint, Scaling
from adrwatch.models.serving.reader import Reading
from adrwatch.models.tasks import NO_INTAKE, YES
from adrwatch.models.training.corpus import Corpus, Labelled
from adrwatch.models.training.posts import HELD_OUT
from adrwatch.models.training.thresholds import sweep

_CHOICES = np.arange(1, 1000) / 1000
_SMOOTHING = 121
_FEWEST = 30  # flagged posts; a precision from fewer is no promise


class Scored(NamedTuple):
    """The rows that passed the gate, and how many rows of each class there are in all."""

    probabilities: Probabilities
    classes: NDArray[np.int64]
    totals: NDArray[np.int64]


def tune(models: Models, dev: Corpus, start: Thresholds) -> tuple[Calibration, Thresholds]:
    """`models` must be uncalibrated."""
    mention_rows = dev.rows("mention.dev", Labelled) + dev.rows("mention.train", Labelled)[::HELD_OUT]
    scored = {
        "mention": _score(models, mention_rows, lambda read: [1 - read.medication, read.medication]),
        "adr": _score(models, dev.rows("adr.dev", Labelled), lambda read: [1 - read.adr, read.adr]),
        "intake": _score(models, dev.rows("intake.dev", Labelled), lambda read: read.intake, first_label=1),
    }
    scalings = {task: fit_scaling(rows.probabilities, rows.classes) for task, rows in scored.items()}

    adr, intake = scored["adr"], scored["intake"]
    scores = scalings["adr"].apply(adr.probabilities)[:, YES]
    tried = sweep(_CHOICES, scores, adr.classes == YES)
    curve = [
        OperatingPoint(float(threshold), round(int(hit) / int(count), 3), round(float(hit / adr.totals[YES]), 3))
        for threshold, count, hit in zip(*tried, strict=True)
        if count >= _FEWEST
    ]
    adr_threshold, _ = tried.best(adr.totals[YES], _SMOOTHING)

    scores = scalings["intake"].apply(intake.probabilities)[:, :NO_INTAKE]
    tried = sweep(_CHOICES, scores.max(1), scores.argmax(1) == intake.classes)
    intake_threshold, _ = tried.best(float(intake.totals[:NO_INTAKE].sum()), _SMOOTHING)
    return Calibration(scalings, curve), replace(start, adr=round(adr_threshold, 2), intake=round(intake_threshold, 2))


def fit_scaling(probabilities: Probabilities, classes: NDArray[np.int64]) -> Scaling:
    """The likeliest scaling, held near to no change where the rows say little."""

    def scaling(changes: Sequence[float]) -> Scaling:
        return Scaling(1 + changes[0], [0, *changes[1:]])

    def cost(changes: NDArray[np.float64]) -> float:
        scaled = scaling(changes.tolist()).apply(probabilities.astype(np.float64))
        return float(changes @ changes - np.log(scaled[np.arange(len(classes)), classes]).sum())

    return scaling(minimize(cost, np.zeros(probabilities.shape[1])).x.round(3).tolist())


def _score(models: Models, rows: Sequence[Labelled], pick: Callable[[Reading], Any], first_label: int = 0) -> Scored:
    classes = np.array([row.label - first_label for row in rows])
    passed = models.gate.passing([row.text for row in rows])
    readings = models.read([rows[n].text for n in passed])
    return Scored(np.array(list(map(pick, readings)), np.float32), classes[passed], np.bincount(classes))
