"""A post as plain tokens, with a symbol in place of each drug and each list of reactions."""

import re
from collections.abc import Sequence

from adrwatch.models.drugs.lexicon import Mention

_TOKEN = re.compile(r"the (?:former|latter|first one|second one)\b|\w+|[.,:=(]")
_PLAIN = str.maketrans(dict.fromkeys("!?;\n", ".") | {"&": " and ", "'": "", "\u2019": ""})
_REFERS_BACK = {"the former": -2, "the first one": -2, "the latter": -1, "the second one": -1}
_LISTING = {",", "and", "or", "n", "plus"}


class Outline:
    def __init__(self, text: str, reactions: Sequence[tuple[int, int]], drugs: Sequence[Mention]) -> None:
        self.tokens: list[str] = []
        self.drugs: list[tuple[int, str]] = []  # the place among the tokens, and the main ingredient
        self.reactions: list[int] = []  # the place of each; those in one list share it
        self._named: list[str] = []

        spans = [(drug.start, drug.end, drug.ingredients[0]) for drug in drugs] + [(*span, "") for span in reactions]
        done = 0
        for start, end, name in sorted(spans):
            self._add_words(text[done:start])
            done = max(done, end)
            if name:
                self._named.append(name)
                self._add_drug(name)
            else:
                self._add_reaction()
        self._add_words(text[done:])

    def view(self, centre: int, reach: int, symbols: dict[int, str]) -> str:
        """The tokens around a place, with other symbols at the given places."""
        places = range(max(0, centre - reach), min(len(self.tokens), centre + reach + 1))
        return " ".join(symbols.get(place, self.tokens[place]) for place in places)

    def _add_words(self, stretch: str) -> None:
        for token in _TOKEN.findall(stretch.lower().translate(_PLAIN)):
            if token in _REFERS_BACK and len(self._named) > 1:
                self._add_drug(self._named[_REFERS_BACK[token]])
            elif token != "." or self.tokens[-1:] != ["."]:
                self.tokens.append(token)

    def _add_drug(self, name: str) -> None:
        self.drugs.append((len(self.tokens), name))
        self.tokens.append("OTHER")

    def _add_reaction(self) -> None:
        if self.reactions and _LISTING.issuperset(self.tokens[self.reactions[-1] + 1 :]):
            del self.tokens[self.reactions[-1] :]
        self.reactions.append(len(self.tokens))
        self.tokens.append("THAT")
