"""A bundle's opinion of a phrase: the phrase encoder's, and where that is unsure, the other members' too."""

from collections.abc import Sequence

import numpy as np

from adrwatch.models.bundle import Bundle
from adrwatch.models.members import Prediction, Probabilities, softmax
from adrwatch.models.serving.ensemble import DOUBT, load_member
from adrwatch.models.tasks import NO_TERM, NORM

# Besides NORM, the encoder gives a phrase's unit vector, and that vector's cosine with the nearest term's.
VECTOR, NEAREST = "vector", "nearest"
PRECEDENTS = "precedents.npz"  # the `vectors` and `classes` of reactions that were coded with their posts in view

SURE = 0.6  # the others could hardly overturn a term with this probability, so they are not asked
_REACH = 15.0  # a precedent's vote falls by this much in logarithm for each unit of cosine
_OWN_VOTE = 1.1  # the members' vote; a precedent with the same words has 1, so it cannot overturn a sure answer alone


class Voters:
    """A `Member`. Log-probabilities are added by the manifest's weights, whose sum is an inverse temperature."""

    def __init__(self, bundle: Bundle, threads: int) -> None:
        specs = bundle.manifest.normalizers
        self.encoder, *self._others = (load_member(bundle, spec.kind, spec.name, threads) for spec in specs)
        self._weights = [spec.weights[NORM] for spec in specs]
        self._precedents = None
        if PRECEDENTS in bundle.manifest.sha256:
            arrays = bundle.arrays(PRECEDENTS)
            self._precedents = arrays["vectors"].astype(np.float32), arrays["classes"]

    def predict(self, texts: Sequence[str]) -> list[Prediction]:
        first = [said.probabilities for said in self.encoder.predict(texts)]
        unsure = [text for text, said in zip(texts, first, strict=True) if said[NORM].max() < SURE]
        later = [dict(zip(unsure, member.predict(unsure), strict=True)) for member in self._others]
        return [
            Prediction(said | {NORM: self._merge(said[NORM], [one[text] for one in later if text in one])})
            for text, said in zip(texts, first, strict=True)
        ]

    def in_post(self, said: Prediction) -> Probabilities:
        """Coders who see the whole post have habits of their own, so the reactions that they coded alike vote too."""
        scores = said.probabilities[NORM]
        if self._precedents is None:
            return scores
        vectors, classes = self._precedents
        closeness = np.exp(_REACH * (vectors @ said.probabilities[VECTOR] - 1))
        votes = _OWN_VOTE * scores + np.bincount(classes, closeness, len(scores)).astype(np.float32)
        return np.asarray(votes / votes.sum())

    def _merge(self, first: Probabilities, later: Sequence[Prediction]) -> Probabilities:
        """Only the encoder has met phrases that name no reaction, so the others do not vote on that."""
        own = np.log(first + 1e-30)
        logs = sum(self._weights) * own
        if later:
            alone = softmax(logs)[NO_TERM]
            for weight, vote in zip(self._weights[1:], later, strict=True):
                logs += weight * (np.log(vote.probabilities[NORM] + DOUBT) - own)
            logs[NO_TERM] = -np.inf
            merged = (1 - alone) * softmax(logs)
            merged[NO_TERM] = alone
            return np.asarray(merged)
        return softmax(logs)
