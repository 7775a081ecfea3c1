"""Logistic regression on TF-IDF of hashed words, word pairs and character n-grams."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from adrwatch.models.bundle import Bundle
from adrwatch.models.members import Prediction, softmax
from adrwatch.models.text import words

BUCKETS = 2**17  # for words and pairs, and as many again for character n-grams
LONGEST_WORD = 30


def features(text: str) -> NDArray[np.int64]:
    """The sorted, distinct buckets of a text."""
    found = [word.lstrip("#")[:LONGEST_WORD] for word in words(text) if word]
    grams = [*found, *map(" ".join, pairwise(["^", *found, "$"]))]
    return np.array(sorted({*map(_bucket, grams), *chain.from_iterable(map(_character_buckets, found))}))


def tf_idf(buckets: NDArray[np.int64], idf: NDArray[np.float32]) -> NDArray[np.float32]:
    """The buckets' values. Words and characters each get unit length, so that neither drowns the other."""
    values, first_character = idf.take(buckets), buckets.searchsorted(BUCKETS)
    for part in (values[:first_character], values[first_character:]):
        part /= np.sqrt((part * part).sum()) or 1
    return values


def _bucket(gram: str) -> int:
    return crc32(gram.encode()) % BUCKETS


@lru_cache(2**13)
def _character_buckets(word: str) -> tuple[int, ...]:
    padded = f" {word} "
    return tuple(BUCKETS + _bucket(padded[n : n + size]) for size in (3, 4, 5) for n in range(len(padded) - size + 1))


class Linear:
    """`arrays` holds `idf`, and for each task a row of weights a bucket, then a row of biases."""

    def __init__(self, arrays: Mapping[str, NDArray[np.float16]]) -> None:
        self._weights = {task: weights.astype(np.float32) for task, weights in arrays.items()}
        self._idf = self._weights.pop("idf")

    def predict(self, texts: Sequence[str]) -> list[Prediction]:
        return [self._predict(features(text)) for text in texts]

    def _predict(self, buckets: NDArray[np.int64]) -> Prediction:
        values = tf_idf(buckets, self._idf)
        return Prediction(
            {task: softmax(values @ rows.take(buckets, 0) + rows[-1]) for task, rows in self._weights.items()}
        )


def load(bundle: Bundle, name: str, threads: int) -> Linear:
    return Linear(bundle.arrays(f"{name}.npz"))
