"""What the classifying ensemble makes of a whole post, before any threshold."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec import Struct

from adrwatch.models.drugs.lexicon import Lexicon, Mention
from adrwatch.models.members import Member, Prediction, Probabilities
from adrwatch.models.serving.windows import Window, windows
from adrwatch.models.tasks import NO_INTAKE, OUTSIDE, SPAN_TASKS, YES


class Token(Struct, frozen=True, gc=False):
    start: int
    end: int
    reaction: Probabilities  # of each tag
    drug: float  # that it is part of a drug's name
    adr: float  # of the window that it was read in


@dataclass(frozen=True)
class Reading:
    text: str
    mentions: list[Mention]
    medication: float
    adr: float
    intake: Probabilities
    windows: list[tuple[Window, Prediction]]

    @cached_property
    def tokens(self) -> list[Token]:
        """Few posts need them: those with a reaction, or with a name in doubt."""
        return [token for window in self.windows for token in _tokens(*window)]


def read(texts: Sequence[str], ensemble: Member, lexicon: Lexicon) -> list[Reading]:
    """A long post scores as its most telling window does."""
    mentions = [lexicon.find(text) for text in texts]
    parts = [list(windows(*post)) for post in zip(texts, mentions, strict=True)]
    predictions = iter(ensemble.predict([window.text for post in parts for window in post]))
    readings = []
    for text, found, post in zip(texts, mentions, parts, strict=True):
        said = [next(predictions) for _ in post]
        readings.append(
            Reading(
                text,
                found,
                medication=max(float(one.probabilities["mention"][YES]) for one in said),
                adr=max(map(_adr, post, said)),
                intake=min((one.probabilities["intake"] for one in said), key=lambda scores: scores[NO_INTAKE]),
                windows=list(zip(post, said, strict=True)),
            )
        )
    return readings


def _adr(window: Window, said: Prediction) -> float:
    """A window that had to be reminded of its drug may be about something else, so it needs a higher score."""
    score = float(said.probabilities["adr"][YES])
    return score * score if window.reminded else score


def _tokens(window: Window, said: Prediction) -> list[Token]:
    reaction, drug = (said.probabilities[task] for task in SPAN_TASKS)
    adr = _adr(window, said)
    return [
        Token(start + window.start, end + window.start, tags, in_drug, adr)
        for (start, end), tags, in_drug in zip(
            said.tokens, reaction, np.subtract(1, drug[:, OUTSIDE]).tolist(), strict=True
        )
        if start < end and start + window.start in window.owns
    ]
