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

_CHOICES = np.arange(1, 1000) / 1000
_SMOOTHING = 121  # neighbouring choices whose F1 is averaged, so that a lucky spike does not win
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
    hits, flagged = _counts(scores, adr.classes == YES)
    curve = [
        OperatingPoint(float(threshold), round(int(hit) / int(count), 3), round(float(hit / adr.totals[YES]), 3))
        for threshold, hit, count in zip(_CHOICES, hits, flagged, strict=True)
        if count >= _FEWEST
    ]
    adr_threshold = _best(hits, flagged, adr.totals[YES])

    scores = scalings["intake"].apply(intake.probabilities)[:, :NO_INTAKE]
    intake_threshold = _best(
        *_counts(scores.max(1), scores.argmax(1) == intake.classes), intake.totals[:NO_INTAKE].sum()
    )
    return Calibration(scalings, curve), replace(start, adr=adr_threshold, intake=intake_threshold)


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
    passed = [n for n, row in enumerate(rows) if models.gate(row.text)]
    readings = models.read([rows[n].text for n in passed])
    return Scored(np.array(list(map(pick, readings)), np.float32), classes[passed], np.bincount(classes))


def _counts(scores: Probabilities, right: NDArray[np.bool_]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The hits and the yeses at each threshold, where `right` marks the rows on which a yes is a hit."""
    said = scores >= _CHOICES[:, None]
    return (said & right).sum(1), said.sum(1)


def _best(hits: NDArray[np.int64], flagged: NDArray[np.int64], wanted: int) -> float:
    f1 = 2 * hits / np.maximum(flagged + wanted, 1)
    return round(float(_CHOICES[np.convolve(f1, np.ones(_SMOOTHING), "same").argmax()]), 2)
