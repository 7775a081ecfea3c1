"""From reaction phrases to MedDRA preferred terms."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from adrwatch.models.batching import in_batches
from adrwatch.models.bundle import Bundle
from adrwatch.models.meddra.matcher import Matcher
from adrwatch.models.meddra.release import read_release
from adrwatch.models.members import Probabilities
from adrwatch.models.serving.findings import DIGITS
from adrwatch.models.serving.guest_terms import GuestTerms
from adrwatch.models.serving.guests import Guests
from adrwatch.models.serving.voters import NEAREST, VECTOR, Voters
from adrwatch.models.tasks import NO_TERM, NORM
from adrwatch.schemas import Term
from adrwatch.schemas.errors import UserError

LONGEST_PHRASE = 500  # characters; a longer text is no reaction phrase
_AT_ONCE = 128  # phrases whose scores are in memory together


class Coding(NamedTuple):
    """`term` is None where no term is a credible match; `alternatives` are the likeliest all the same, best first."""

    term: Term | None
    alternatives: tuple[Term, ...] = ()


class Normalizer:
    """With a `meddra` release, it codes to that release's terms and to no other."""

    def __init__(self, bundle: Bundle, threads: int, meddra: Path | None, guests: Guests) -> None:
        release = read_release(meddra) if meddra else None
        known = bundle.table("terms.json", list[tuple[str, str | None]])
        self._voters, self._least = Voters(bundle, threads), bundle.manifest.thresholds.term
        self._matcher = Matcher(release, known, self._embed) if release else None
        terms = self._matcher.terms if self._matcher else [Term(code, name, 0) for code, name in known]
        self._guests = GuestTerms(guests, terms, release)

    def code(self, phrases: Sequence[str], alternatives: int = 0, in_posts: bool = False) -> list[Coding]:
        phrases = [phrase.encode(errors="replace").decode() for phrase in phrases]  # half of a surrogate pair
        worded = {phrase for phrase in phrases if len(phrase) <= LONGEST_PHRASE and any(map(str.isalpha, phrase))}
        ordered, codings = sorted(worded, key=len), {}
        for batch in in_batches(ordered, _AT_ONCE):
            for phrase, scores in zip(batch, self._scores(batch, in_posts), strict=True):
                codings[phrase] = self._coding(scores, alternatives)
        return [codings.get(phrase, Coding(None)) for phrase in phrases]

    def _scores(self, phrases: Sequence[str], in_posts: bool) -> list[Probabilities]:
        said = self._voters.predict(phrases)
        scores = [self._voters.in_post(one) if in_posts else one.probabilities[NORM] for one in said]
        if self._matcher:
            scores = self._matcher.rescore(phrases, scores, [one.probabilities[NEAREST].item() for one in said])
        return self._guests.rescore(phrases, scores)

    def _coding(self, scores: Probabilities, alternatives: int) -> Coding:
        def term(place: int) -> Term:
            return replace(self._guests.terms[place], score=round(float(scores[place]), DIGITS))

        best = int(scores.argmax())
        chosen = term(best) if best != NO_TERM and term(best).score >= self._least else None
        likeliest = 1 + np.argsort(-scores[1:], kind="stable")[:alternatives] if alternatives else ()
        return Coding(chosen, tuple(map(term, likeliest)))

    def _embed(self, texts: Sequence[str]) -> Probabilities:
        said = self._voters.encoder.predict(texts)
        if VECTOR not in said[0].probabilities:
            raise UserError("this bundle's normalizer cannot match names; leave out --meddra, or train a new bundle")
        return np.array([one.probabilities[VECTOR] for one in said])
