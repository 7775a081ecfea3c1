"""Fit the linear member."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.svm import LinearSVC

from adrwatch.models.members.linear import BUCKETS, features, tf_idf
from adrwatch.models.tasks import POST_TASKS
from adrwatch.models.training.corpus import Example

INVERSE_PENALTY = {"mention": 10.0, "adr": 1.0, "intake": 1.0}


def fit_linear(examples: Sequence[Example]) -> dict[str, NDArray[np.float16]]:
    """The arrays of a `Linear` member. Each task learns from the examples that have its label."""
    rows, idf = _matrix(examples)
    arrays = {"idf": idf.astype(np.float16)}
    for task in POST_TASKS:
        known = [n for n, example in enumerate(examples) if task in example.classes]
        model = _regression(task).fit(rows[known], [examples[n].classes[task] for n in known])
        arrays[task] = class_columns(model).astype(np.float16)
    return arrays


def class_columns(model: LogisticRegression | LinearSVC) -> NDArray[np.float64]:
    """A column for each class, with the biases in the last row. A two-class fit leaves the first class at zero."""
    weights = np.vstack([model.coef_.T, model.intercept_])
    return np.pad(weights, ((0, 0), (len(model.classes_) - weights.shape[1], 0)))


def held_out_scores(examples: Sequence[Example], task: str) -> list[float]:
    """Each example's probability of a yes, from a linear model that has not seen it."""
    labels = [example.classes[task] for example in examples]
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    scores = cross_val_predict(_regression(task), _matrix(examples)[0], labels, cv=folds, method="predict_proba")
    return [round(float(score), 3) for score in scores[:, 1]]


def _regression(task: str) -> LogisticRegression:
    return LogisticRegression(
        C=INVERSE_PENALTY[task], class_weight="balanced" if task == "adr" else None, solver="newton-cg"
    )


def _matrix(examples: Sequence[Example]) -> tuple[csr_matrix, NDArray[np.float32]]:
    buckets = [features(example.text) for example in examples]
    columns = np.concatenate(buckets)
    idf = (np.log(len(examples) / (1 + np.bincount(columns, minlength=2 * BUCKETS))) + 1).astype(np.float32)
    values = np.concatenate([tf_idf(row, idf) for row in buckets])
    return csr_matrix((values, columns, np.cumsum([0, *map(len, buckets)])), (len(examples), 2 * BUCKETS)), idf
