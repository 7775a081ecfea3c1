"""The normalizer's list of terms, and the phrases that it learns from."""

import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from adrwatch.models.drugs.lexicon import name_key
from adrwatch.models.tasks import NO_TERM, NORM
from adrwatch.models.training.corpus import Coded, Concept, Corpus, Example, Labelled, Spanned, Text
from adrwatch.models.training.terminology import Terminology

# Words that a tagger or a person leaves on a phrase, and that change nothing of its meaning.
_BEFORE = ["so", "really", "a bit", "bad", "the worst", "horrible", "constant", "my", "got", "made me", "fucking", "a"]
_AFTER = ["all day", "again", "so bad", "like crazy", "af", "today", "too", "a lot", "for days", "and", "now", "."]


class Phrases:
    """`terms` lists (code, name) by class: "no reaction", then the `tweeted` terms, then those known only by name."""

    def __init__(self, corpus: Corpus, open_names: Path) -> None:
        pairs = [(row.text, row.code) for row in corpus.rows("norm.train", Coded)]
        spans = [span for row in corpus.rows("spans.train", Spanned) for span in row.spans]
        tweeted = sorted({code for _, code in pairs})
        known = Terminology(open_names, tweeted, spans)
        codes = list(dict.fromkeys(["", *tweeted, *sorted(known.preferred.values())]))
        classes = {code: n for n, code in enumerate(codes)}
        self.terms = [(code, known.names.get(code)) for code in codes]
        self.tweeted = 1 + len(tweeted)
        self.names = list(known.names.values())

        def examples(found: Iterable[tuple[str, str | None]]) -> list[Example]:
            return [Example(text, {NORM: classes[code]}) for text, code in found if code]

        # Other sources code some phrases differently. The task's own file has the last word, and then the tables.
        settled = {text.lower().strip() for text, _ in pairs}
        in_posts = [(span.text, known.of_span(span)) for span in spans]
        elsewhere = [(row.text, known.of_concept(row.concept)) for row in corpus.rows("phrases.extra", Concept)]
        others = [(text.lower().strip(), code) for text, code in in_posts + elsewhere]
        others = [*known.synonyms.items(), *(pair for pair in others if pair[0] not in known.synonyms)]
        # A phrase counts by the square root of its frequency: enough to settle a disputed code, at half the work.
        self.own = examples(pair for pair, count in Counter(pairs).items() for _ in range(round(count**0.5)))
        self.others = examples(dict.fromkeys(pair for pair in others if pair[0] not in settled))
        # A few of these contradict the tables, as "coma" for sleepiness does, and would hide a serious reaction.
        self.in_posts = examples(pair for pair in in_posts if known.of_concept(pair[0]) in (None, pair[1]))
        self._everyday = corpus.everyday_tweets()
        self._reviews = [row.text for row in corpus.rows("reviews.extra", Text)]
        self._drugs = sorted({name for row in corpus.rows("mention.train", Labelled) for name in row.drugs.split(";")})
        self._vocabulary = {word for example in self.own + self.others for word in name_key(example.text).split()}

    def for_encoder(self, rng: random.Random) -> list[Example]:
        """One epoch: the task's own phrases twice and the others once, some roughened; and a few non-reactions."""
        labelled = [replace(example, text=_roughen(example.text, rng)) for example in 2 * self.own + self.others]
        return labelled + self.non_reactions(len(labelled) // 14, rng)

    def lessons(self, rng: random.Random) -> list[Example]:
        """An epoch for a student. It needs no labels, so it adds names, spliced phrases and scraps of reviews."""
        known = self.for_encoder(rng)
        worded = [text.split() for text in (*self.names, *(example.text for example in self.others))]
        pairs = (rng.choices(worded, k=2) for _ in range(len(known) // 3))
        spliced = [first[: rng.randint(1, 2)] + second[-rng.randint(1, 2) :] for first, second in pairs]
        scraps = [_scrap(text, rng) for text in rng.choices(self._reviews, k=len(known) // 4)]
        return known + [Example(text) for text in (*self.names, *map(" ".join, spliced + scraps))]

    def for_lstm(self, rng: random.Random) -> list[Example]:
        """The task's own phrases, and half as many from elsewhere for the same terms."""
        others = [example for example in self.others if example.classes[NORM] < self.tweeted]
        return self.own + rng.sample(others, min(len(others), len(self.own) // 2))

    def non_reactions(self, count: int, rng: random.Random) -> list[Example]:
        """Drug names and scraps of everyday tweets, whose longest word is in no reaction phrase."""
        scraps = []
        for _ in range(4 * count):
            scrap = _scrap(rng.choice(self._drugs if rng.random() < 0.1 else self._everyday), rng)
            if scrap and max(scrap, key=len) not in self._vocabulary:
                scraps.append(Example(" ".join(scrap), {NORM: NO_TERM}))
        return scraps[:count]


def _scrap(text: str, rng: random.Random) -> list[str]:
    found = name_key(text).split()
    start = rng.randrange(len(found) or 1)
    return found[start : start + rng.randint(1, 4)]


def _roughen(text: str, rng: random.Random) -> str:
    """Sometimes a stray word, a slip of the finger, or words run together as in a hashtag."""
    draw = rng.random()
    if draw < 0.08:
        return f"{rng.choice(_BEFORE)} {text}"
    if draw < 0.13:
        return f"{text} {rng.choice(_AFTER)}"
    if draw < 0.15 and text.count(" ") <= 2:
        return text.replace(" ", "")
    if draw < 0.25 and len(text) > 5:
        place = rng.randrange(1, len(text) - 1)
        first, second = text[place], text[place + 1]
        slip = rng.choice([first, second + first, first + first + second, rng.choice("aeiou") + second])
        return text[:place] + slip + text[place + 2 :]
    return text
