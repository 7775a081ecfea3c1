"""The drug dictionary: which stretches of a text name a medicine, and how sure that is."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from typing import Literal, NamedTuple

from adrwatch.models.drugs.spelling import Ingredients, Speller
from adrwatch.models.text import WORD, words

# common:    well known, so misspellings and hashtags of it are recognised too
# rare:      recognised only as spelt
# own:       from the user's list
# ambiguous: also an everyday word or a person's name, so only the context can tell
# doubtful:  a misspelling, part of a hashtag, or a substance that is not always a medicine; the context must agree
# ordinary:  no medicine, although it is spelt nearly like one
Kind = Literal["common", "rare", "own", "ambiguous", "doubtful", "ordinary"]

_SENTENCE_END = re.compile(r"[!?;\n]|,\s|(?<!\bst)\.\s", re.IGNORECASE)
_DOSE = re.compile(r"(?<=[a-z]{5})\d{1,4}(?:mg|mcg|ml|g)?$")


class Entry(NamedTuple):
    kind: Kind
    ingredients: Ingredients


class Mention(NamedTuple):
    start: int
    end: int
    kind: Kind
    ingredients: Ingredients

    @property
    def certain(self) -> bool:
        return self.kind not in ("ambiguous", "doubtful")


def around(mentions: Sequence[Mention], place: int, count: int) -> Sequence[Mention]:
    """Up to `count` mentions on each side of a place in the text."""
    after = bisect_left(mentions, place, key=lambda mention: mention.start)
    return mentions[max(0, after - count) : after + count]


def name_key(name: str) -> str:
    """A name as the dictionary spells it: lower-case words with one space between."""
    return " ".join(word.lstrip("#") for word in words(name) if word)


class Lexicon:
    """Finds the entries, which are keyed by `name_key`, in texts."""

    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self.entries = entries
        self._speller = Speller(
            {
                name.replace(" ", ""): entry.ingredients
                for name, entry in entries.items()
                if entry.kind in ("common", "own")
            }
        )
        self._longest_from: dict[str, int] = {}
        self._phrases_with: dict[str, list[list[str]]] = {}  # by their longest word
        for phrase in filter(lambda name: " " in name, entries):
            parts = phrase.split()
            self._longest_from[parts[0]] = max(len(parts), self._longest_from.get(parts[0], 0))
            if entries[phrase].kind != "ambiguous":
                for sign in ("", "#"):
                    self._phrases_with.setdefault(sign + max(parts, key=len), []).append(parts)

    def find(self, text: str) -> list[Mention]:
        """Every name in the text, from the left, taking the longest at each place."""
        matches = [match for match in WORD.finditer(text) if match[1]]
        mentions, place = [], 0
        while place < len(matches):
            size, entry = self._longest_at(text, matches, place)
            if entry and entry.ingredients:
                start = matches[place].start() + matches[place][1].startswith("#")
                mentions.append(Mention(start, matches[place + size - 1].end(), *entry))
            place += size
        return mentions

    def hints_at_a_medicine(self, word: str) -> bool:
        """True of at least one word in every text that `names_a_medicine`."""
        return word in self._phrases_with or self._telling(word)

    def names_a_medicine(self, text: str, its_words: set[str], hints: Collection[str]) -> bool:
        """Whether `find` gives a name that is no everyday word. Quick where the answer is no.

        `hints` are those of its words that hint at a medicine, or more of them.
        """
        may = any(map(self._telling, hints)) or any(
            all(part in its_words or f"#{part}" in its_words for part in phrase)
            for hint in hints
            for phrase in self._phrases_with.get(hint, ())
        )
        return may and any(found.kind != "ambiguous" for found in self.find(text))

    def _longest_at(self, text: str, matches: list[re.Match[str]], place: int) -> tuple[int, Entry | None]:
        first = matches[place][1].lower()
        run = matches[place : place + self._longest_from.get(first.lstrip("#"), 1)]
        for size in range(len(run), 1, -1):
            phrase = text[run[0].start() : run[size - 1].end()]
            entry = self.entries.get(name_key(phrase))
            if entry and (entry.kind == "own" or not _SENTENCE_END.search(phrase)):
                return size, entry
        return 1, self._entry(first)

    def _entry(self, word: str) -> Entry | None:
        bare = (word if word.isascii() else unicodedata.normalize("NFKC", word).lower()).lstrip("#")  # styled letters
        if entry := self.entries.get(bare) or self.entries.get(bare if bare.isalpha() else _DOSE.sub("", bare)):
            return entry
        if bare.endswith("s") and (entry := self.entries.get(bare[:-1])):
            return entry
        guess = self._speller.correct(bare) or (self._speller.within(bare) if word.startswith("#") else ())
        return Entry("doubtful", guess) if guess else None

    def _telling(self, word: str) -> bool:
        entry = self._entry(word)
        return entry is not None and entry.kind not in ("ambiguous", "ordinary")
