"""Recognise a drug name that is misspelt, or run together with other words in a hashtag."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

Ingredients = tuple[str, ...]

# Shorter words are too close to too many others.
SHORTEST_BY_SOUND = 6
SHORTEST_BY_TYPO = 7
SHORTEST_IN_HASHTAG = 5
LONGEST_NAME = 30

_ALIKE = bytes.maketrans(b"eiouycqz", b"aaaaakks")
_REPEATS = re.compile(r"(.)(?=\1)")


def _sound(word: str) -> str:
    """A key that ignores the letters people get wrong when they spell a name by ear."""
    if "c" in word:
        word = word.replace("ce", "se").replace("ci", "si").replace("cy", "sy")
    return _REPEATS.sub("", word.replace("ph", "f").encode().translate(_ALIKE).decode())


def _one_letter_less(word: str) -> Iterator[str]:
    return (word[:place] + word[place + 1 :] for place in range(1, len(word)))


class Speller:
    """Guesses the ingredients behind an unknown word. It makes no guess that fits two different medicines."""

    def __init__(self, names: Mapping[str, Ingredients]) -> None:
        self._names = names
        self._heads, self._tails = {name[:4] for name in names}, {name[-4:] for name in names}
        self._by_sound: dict[str, set[Ingredients]] = defaultdict(set)
        self._by_typo: dict[str, set[Ingredients]] = defaultdict(set)
        for name, ingredients in names.items():
            if len(name) >= SHORTEST_BY_SOUND:
                self._by_sound[_sound(name)].add(ingredients)
                for key in (name, *_one_letter_less(name)):
                    self._by_typo[key].add(ingredients)

    def correct(self, word: str) -> Ingredients:
        """The ingredients of the name that the word sounds like or is one slip away from; else none."""
        if not SHORTEST_BY_SOUND <= len(word) <= LONGEST_NAME:
            return ()
        found = self._by_sound.get(_sound(word), set())
        if len(found) != 1 and len(word) >= SHORTEST_BY_TYPO and self._shares_an_end(word):
            found = set().union(*filter(None, map(self._by_typo.get, (word, *_one_letter_less(word)))))
        return next(iter(found)) if len(found) == 1 else ()

    def within(self, hashtag: str) -> Ingredients:
        """The ingredients of the longest name that opens or closes the hashtag; else none."""
        if not self._shares_an_end(hashtag):
            return ()
        for size in range(min(len(hashtag) - 2, LONGEST_NAME), SHORTEST_IN_HASHTAG - 1, -1):
            if found := self._names.get(hashtag[:size]) or self._names.get(hashtag[-size:]):
                return found
        return ()

    def _shares_an_end(self, word: str) -> bool:
        """A quick test that spares most words the search."""
        return word[:4] in self._heads or word[-4:] in self._tails
