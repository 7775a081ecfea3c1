"""Logistic regression on TF-IDF of hashed words, word pairs and character n-grams."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise, starmap
from math import sqrt
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from adrwatch.models.bundle import Bundle
from adrwatch.models.members import Prediction, softmax
from adrwatch.models.text import words

BUCKETS = 2**17  # for words and pairs, and as many again for character n-grams
LONGEST_WORD = 30


def features(text: str) -> NDArray[np.uint32]:
    """The sorted, distinct buckets of a text."""
    found = [word.lstrip("#")[:LONGEST_WORD] for word in words(text) if word]
    grams = _hashes([*found, *map(" ".join, pairwise(["^", *found, "$"]))])
    buckets = np.frombuffer(b"".join([grams, *map(_character_hashes, found)]), np.uint32) & (BUCKETS - 1)
    buckets[2 * len(found) + 1 :] += BUCKETS
    buckets.sort()
    return np.asarray(buckets[np.concatenate([[True], buckets[1:] != buckets[:-1]])])


def tf_idf(buckets: NDArray[np.uint32], idf: NDArray[np.float32]) -> NDArray[np.float32]:
    """The buckets' values. Words and characters each get unit length, so that neither drowns the other."""
    values, first_character = idf.take(buckets), buckets.searchsorted(BUCKETS)
    for part in (values[:first_character], values[first_character:]):
        part /= sqrt(np.add.reduce(part * part)) or 1
    return values


def _hashes(grams: Iterable[str]) -> bytes:
    return array("I", map(crc32, map(str.encode, grams))).tobytes()


@lru_cache(2**15)
def _character_hashes(word: str) -> bytes:
    padded = f" {word} "
    return _hashes([padded[n : n + size] for size in (3, 4, 5) for n in range(len(padded) - size + 1)])


class Linear:
    """`arrays` holds `idf`, and for each task a row of weights a bucket, then a row of biases."""

    def __init__(self, arrays: Mapping[str, NDArray[np.float16]]) -> None:
        weights = dict(arrays)
        self._idf = weights.pop("idf").astype(np.float32)
        self._weights = np.hstack([*weights.values()], dtype=np.float32)  # a bucket's weights are fetched at once
        edges = accumulate((columns.shape[1] for columns in weights.values()), initial=0)
        self._columns = dict(zip(weights, starmap(slice, pairwise(edges)), strict=True))

    def predict(self, texts: Sequence[str]) -> list[Prediction]:
        logits = np.tile(self._weights[-1], (len(texts), 1))
        for row, buckets in zip(logits, map(features, texts), strict=True):
            row += tf_idf(buckets, self._idf) @ self._weights.take(buckets, 0)
        by_task = (softmax(logits[:, columns]) for columns in self._columns.values())
        return [Prediction(dict(zip(self._columns, said, strict=True))) for said in zip(*by_task, strict=True)]


def load(bundle: Bundle, name: str, threads: int) -> Linear:
    return Linear(bundle.arrays(f"{name}.npz"))
