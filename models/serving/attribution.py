"""Tie each reaction to its likeliest drug: the nearest, unless the wording blames or clears one."""

from bisect import bisect_left
from collections.abc import Sequence

from adrwatch.models.drugs.lexicon import Mention
from adrwatch.models.serving.cues import wording_score
from adrwatch.models.serving.outline import Outline

NEIGHBOURS = 4  # drugs on each side that are considered
_REACH = 14  # tokens on each side in which a cue counts
_FAR = 60  # tokens; beyond this only their number counts

# What a drug loses on the way to the reaction, in the units of `wording_score`.
_PER_TOKEN = 0.15
_BREAKS = {".": 3, "but": 2, "while": 2, "whereas": 2, "so": 1, ",": 1, "OTHER": 1, "THAT": 1, "and": 0.5}
_NAMED_AFTERWARDS = 2


def likeliest_drugs(text: str, reactions: Sequence[tuple[int, int]], drugs: Sequence[Mention]) -> list[str | None]:
    """The main ingredient of the drug behind each reaction. Reactions are spans of the text, from the left."""
    if not reactions or len({drug.ingredients[0] for drug in drugs}) < 2:
        return [drugs[0].ingredients[0] if drugs else None] * len(reactions)
    outline = Outline(text, reactions, drugs)
    chosen = {place: _likeliest(outline, place) for place in set(outline.reactions)}
    return [chosen[place] for place in outline.reactions]


def _likeliest(outline: Outline, reaction: int) -> str:
    def score(drug: int) -> float:
        symbols = {drug: "DRUG", reaction: "THIS"}
        wording = wording_score(outline.view(drug, _REACH, symbols), outline.view(reaction, _REACH, symbols))
        left, right = sorted((drug, reaction))
        breaks = sum(_BREAKS.get(token, 0) for token in outline.tokens[left + 1 : min(right, left + _FAR)])
        return wording - breaks - _PER_TOKEN * (right - left) - _NAMED_AFTERWARDS * (drug > reaction)

    after = bisect_left(outline.drugs, (reaction, ""))
    nearby = outline.drugs[max(0, after - NEIGHBOURS) : after + NEIGHBOURS]
    return max(nearby, key=lambda drug: score(drug[0]))[1]
