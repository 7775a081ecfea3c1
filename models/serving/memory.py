"""Answer a repeated text, such as a retweet's, without running the networks again."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

Answer = TypeVar("Answer")

CHARACTERS = 500_000  # of texts in each of two generations: about 4,000 tweets


class Remembering(Generic[Answer]):
    """Wraps a function whose answer to a text is immutable, and depends on that text alone. Threads may share it."""

    def __init__(self, answer: Callable[[Sequence[str]], list[Answer]]) -> None:
        self._answer = answer
        self._recent: dict[str, Answer] = {}
        self._older: dict[str, Answer] = {}
        self._room = CHARACTERS

    def __call__(self, texts: Sequence[str]) -> list[Answer]:
        recent, older = self._recent, self._older
        known = {text: kept[text] for kept in (older, recent) for text in texts if text in kept}
        new = [text for text in dict.fromkeys(texts) if text not in known]
        if new:
            known.update(zip(new, self._answer(new), strict=True))
        for text, answer in known.items():
            self._keep(text, answer)
        return [known[text] for text in texts]

    def _keep(self, text: str, answer: Answer) -> None:
        if self._room <= 0:
            self._older, self._recent, self._room = self._recent, {}, CHARACTERS
        if text not in self._recent:
            self._recent[text] = answer
            self._room -= max(len(text), 100)
