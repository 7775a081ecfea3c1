"""Count the votes of trained normalizers, each of which has its own list of codes."""

from collections.abc import Sequence

import numpy as np

from adrwatch.models.meddra.release import Release
from adrwatch.models.members import Probabilities
from adrwatch.models.serving.guests import Guests
from adrwatch.models.tasks import NO_TERM, NORM
from adrwatch.schemas import Term


class GuestTerms:
    """`terms` are the host's, then the codes that only a guest knows. With a release, those count as no term."""

    def __init__(self, guests: Guests, own: Sequence[Term], release: Release | None) -> None:
        self._systems, self._replace = guests.of(NORM), guests.replace(NORM)
        codes = dict.fromkeys(code for system in self._systems for code in system.manifest.codes)
        places = {term.code: n for n, term in enumerate(own)}
        self.terms = [*own, *(Term(code, None, 0) for code in codes if code not in places and not release)]
        places = {term.code: n for n, term in enumerate(self.terms)}
        if release:
            places = {code: places[release.lowest[code].preferred] for code in codes if code in release.lowest}
        self._places = [[places.get(code, NO_TERM) for code in system.manifest.codes] for system in self._systems]

    def rescore(self, phrases: Sequence[str], own: list[Probabilities]) -> list[Probabilities]:
        """A plain mean: in a mean of logarithms, a guest would veto every term that it was never taught."""
        if not self._systems:
            return own
        totals = np.zeros((len(phrases), len(self.terms)), np.float32)
        if not self._replace:
            totals[:, : len(own[0])] = own
        for system, places in zip(self._systems, self._places, strict=True):
            totals += [
                np.bincount(places, said.probabilities[NORM], len(self.terms)) for said in system.predict(phrases)
            ]
        return list(totals / (len(self._systems) + (not self._replace)))
