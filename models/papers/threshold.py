"""Choose a system's threshold on held-out rows."""

import numpy as np
from numpy.typing import NDArray

from adrwatch.models.members import Probabilities
from adrwatch.models.tasks import NO, NO_INTAKE, NORM

_LOGITS = np.arange(-45, 70) / 10
_SMOOTHING = np.ones(5)  # neighbouring choices whose F1 is averaged, so that a lucky spike does not win


def best_threshold(
    task: str, probabilities: Probabilities, labels: NDArray[np.int64], weights: NDArray[np.float64] | None = None
) -> tuple[float | None, float]:
    """The threshold, and the task's figure with it."""
    if task == NORM:
        return None, float(np.mean(probabilities.argmax(1) == labels))
    negative, weights = NO_INTAKE if task == "intake" else NO, np.ones(len(labels)) if weights is None else weights
    positive = np.where(np.arange(probabilities.shape[1]) == negative, -1, probabilities)
    choices = np.round(1 / (1 + np.exp(-_LOGITS)), 4)
    said = positive.max(1) >= choices[:, None]
    hits = (said & (positive.argmax(1) == labels)) @ weights
    f1 = 2 * hits / np.maximum(said @ weights + (labels != negative) @ weights, 1e-9)
    best = (np.convolve(f1, _SMOOTHING, "same") - 1e-6 * abs(_LOGITS)).argmax()  # of equals, the nearest to a half
    return float(choices[best]), float(f1[best])
