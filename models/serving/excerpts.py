"""Spare the networks most of a long post that names no medicine, and passed the gate on a few of its words."""

from collections.abc import Callable, Sequence

from adrwatch.models.bundle import Thresholds
from adrwatch.models.serving.gate import Gate
from adrwatch.models.serving.raw_scores import Passage, RawScores

_SHORTEST = 280  # characters; a shorter post is cheap to read whole
_FAR_BELOW = 0.25  # of a threshold


def read_excerpts_first(
    posts: Sequence[Passage], read: Callable[[Sequence[Passage]], list[RawScores]], gate: Gate, thresholds: Thresholds
) -> list[RawScores]:
    """Each post's scores. If its excerpt is clearly about no medicine, they are the excerpt's, with no spans."""
    excerpts = {n: Passage(excerpt) for n, post in enumerate(posts) if (excerpt := _excerpt(post, gate))}
    scores = {
        n: RawScores(*posts[n], [], [(window._replace(owns=range(0)), said) for window, said in part.windows])
        for n, part in zip(excerpts, read([*excerpts.values()]), strict=True)
        if part.medication < _FAR_BELOW * thresholds.medication and part.adr < _FAR_BELOW * thresholds.adr
    }
    whole = iter(read([post for n, post in enumerate(posts) if n not in scores]))
    return [scores.get(n) or next(whole) for n in range(len(posts))]


def _excerpt(post: Passage, gate: Gate) -> str | None:
    excerpt = None if post.about or len(post.text) <= _SHORTEST else gate.excerpt(post.text)
    return excerpt if excerpt and len(excerpt) < len(post.text) / 2 else None
