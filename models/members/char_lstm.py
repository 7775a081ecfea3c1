"""UKNLP's hierarchical character LSTMs, averaged within one int8 ONNX graph."""

import string
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from adrwatch.models.bundle import Bundle
from adrwatch.models.members import Prediction
from adrwatch.models.runtime import open_session
from adrwatch.models.tasks import NORM

# Character 0 is any that is not listed.
_LETTERS = {letter: n for n, letter in enumerate(string.ascii_lowercase + string.digits + string.punctuation, 1)}
CHARACTERS = len(_LETTERS) + 1
CHARACTER_CLASSES = OTHER, LOWER, UPPER, PUNCTUATION = range(4)
LONGEST_WORD = 24


def pieces(phrase: str, flat: bool = False) -> list[str]:
    """A phrase's words. To a flat model, each character is one."""
    return (list(" ".join(phrase.split())) if flat else [word[:LONGEST_WORD] for word in phrase.split()]) or [" "]


def spell(words: Sequence[str]) -> dict[str, NDArray[np.int32]]:
    """The network's inputs: `characters` and `classes`, padded, with a column for each word; and word `lengths`."""
    characters, classes = np.zeros((2, max(map(len, words)), len(words)), np.int32)
    for column, word in enumerate(words):
        characters[: len(word), column] = [_LETTERS.get(letter.lower(), 0) for letter in word]
        classes[: len(word), column] = [_class_of(letter) for letter in word]
    return {"characters": characters, "classes": classes, "lengths": np.array([len(word) for word in words], np.int32)}


def _class_of(letter: str) -> int:
    if letter in string.punctuation:
        return PUNCTUATION
    return LOWER if letter.islower() else UPPER if letter.isupper() else OTHER


class CharLstm:
    def __init__(self, graph: bytes, threads: int = 1) -> None:
        self._session = open_session(graph, threads)

    def predict(self, texts: Sequence[str]) -> list[Prediction]:
        # One phrase a run: the int8 LSTM takes its scale from all of its input.
        return [Prediction({NORM: self._session.run(None, spell(pieces(text)))[0][0]}) for text in texts]


def load(bundle: Bundle, name: str, threads: int) -> CharLstm:
    return CharLstm(bundle.read(f"{name}.onnx"), threads)
