"""The cheap, high-recall test of "may mention a medicine" that every post goes through."""

from collections.abc import Callable, Mapping
from itertools import repeat

from adrwatch.models.drugs.lexicon import Lexicon
from adrwatch.models.text import WORD, words

_REMEMBERED_PIECES = 2**18  # about 25 MB
_LONGEST_REMEMBERED = 22  # characters, which leaves out links


class Gate:
    """Passes a post that names a medicine, or whose words' weights reach the threshold."""

    def __init__(self, weights: Mapping[str, int], threshold: int, lexicon: Lexicon) -> None:
        def at_most(word: str) -> int:
            return abs(threshold) if lexicon.hints_at_a_medicine(word) else max(weights.get(word, 0), 0)

        self._weight = weights.get
        self._threshold = threshold
        self._lexicon = lexicon
        self._ceiling = _Ceilings(at_most).__getitem__

    def __call__(self, text: str) -> bool:
        # Splitting at spaces is several times quicker than finding the words, and rules out most posts.
        if sum(map(self._ceiling, text.lower().split())) < self._threshold:
            return False
        distinct = set(words(text))
        # Whole-number weights add up the same in any order.
        if sum(map(self._weight, distinct, repeat(0))) >= self._threshold:
            return True
        hints = [word for word in distinct if self._ceiling(word) >= self._threshold]
        return self._lexicon.names_a_medicine(text, distinct, hints)


class _Ceilings(dict[str, int]):
    """The most that each piece of text between spaces can do for a post, worked out when first asked."""

    def __init__(self, of_word: Callable[[str], int]) -> None:
        self._of_word = of_word

    def __missing__(self, piece: str) -> int:
        short = len(piece) <= _LONGEST_REMEMBERED
        found = [piece] if short and piece.isalnum() else WORD.findall(piece)
        ceiling = self._of_word(piece) if found == [piece] else sum(map(self.__getitem__, found))
        if short:
            if len(self) >= _REMEMBERED_PIECES:
                self.clear()
            self[piece] = ceiling
        return ceiling
