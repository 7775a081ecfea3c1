"""The phrase encoder's vectors of a release's names. They take a while to make, so they are kept in a cache."""

import hashlib
import logging
import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Embed = Callable[[Sequence[str]], NDArray[np.float32]]  # a unit vector for each text

_AT_ONCE = 2048  # names
_TELL_EVERY = 4 * _AT_ONCE
_log = logging.getLogger("adrwatch")


class NameVectors:
    """Vectors are whole numbers, whose products add up exactly in any order; so no cosine depends on its batch."""

    def __init__(self, names: Sequence[str], embed: Embed) -> None:
        self._embed = embed
        probe = embed(["headache", "blood glucose increased"])  # tells one encoder from another
        self._scale = 21 * probe.shape[1] ** 0.5  # six standard deviations of a component fill a byte
        path = _cache_folder() / f"meddra-1-{hashlib.sha256(probe.tobytes() + repr(names).encode()).hexdigest()}.npy"
        try:
            self._vectors: NDArray[np.int8] = np.load(path, allow_pickle=False)
        except (OSError, ValueError, EOFError):
            self._vectors = np.concatenate([self._make(names, start) for start in range(0, len(names), _AT_ONCE)])
            _keep(self._vectors, path)

    def cosines(self, phrases: Sequence[str]) -> NDArray[np.float32]:
        """A row for each name, and a column for each phrase."""
        columns = self._whole(phrases).T.astype(np.float32)
        products = np.empty((len(self._vectors), len(phrases)), np.float32)
        for start in range(0, len(products), _AT_ONCE):
            products[start : start + _AT_ONCE] = self._vectors[start : start + _AT_ONCE].astype(np.float32) @ columns
        products /= self._scale**2
        return products

    def _make(self, names: Sequence[str], start: int) -> NDArray[np.int8]:
        if len(names) > _TELL_EVERY and start % _TELL_EVERY == 0:
            _log.warning("Indexing this MedDRA release for its first use: %d of %d names.", start, len(names))
        return self._whole(names[start : start + _AT_ONCE])

    def _whole(self, texts: Sequence[str]) -> NDArray[np.int8]:
        return np.asarray(np.rint(self._embed(texts) * self._scale).clip(-127, 127), np.int8)


def _cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "adrwatch"


def _keep(vectors: NDArray[np.int8], path: Path) -> None:
    """The file appears only when whole, as several workers may start at once."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            np.save(partial := Path(folder, path.name), vectors)
            partial.replace(path)
    except OSError as error:
        _log.warning("Cannot keep the MedDRA index in %s (%s); set XDG_CACHE_HOME.", path.parent, error.strerror)
