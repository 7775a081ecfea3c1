"""Invented training posts: the written-out ones in `data/`, and fresh ones from `data/patterns.txt`."""

import random
import re
from collections.abc import Callable
from pathlib import Path

from adrwatch.models.tasks import INTAKE_LABELS, NO, NO_INTAKE, YES
from adrwatch.models.training.corpus import Example, Span

DATA = Path(__file__).parent / "data"
CLASSES = {
    "reaction": {"mention": YES, "adr": YES},
    "no reaction": {"mention": YES, "adr": NO},
    "no medicine": {"mention": NO, "adr": NO, "intake": NO_INTAKE},
    **{f"intake: {label}": {"mention": YES, "adr": NO, "intake": n} for n, label in enumerate(INTAKE_LABELS)},
}
_PATTERN_SHARES = {"reaction": 0.38, "no reaction": 0.55, "no medicine": 0.07}
_CHOICE = re.compile(r"\(([^()]*)\)|\{([a-z ]+)\}")
_MARKED = re.compile(r"(<[^>]*>|\[[^\]]*\])")


def written_posts(file: str = "posts.txt") -> list[Example]:
    return [_example(post, kind) for kind, posts in _read_sections(file).items() for post in posts]


def invent(count: int, drug_name: Callable[[], str], rng: random.Random) -> list[Example]:
    sections = _read_sections("patterns.txt")

    def choose(match: re.Match[str]) -> str:
        if match[2] == "drug":
            return f"[{drug_name()}]"
        return rng.choice(sections[match[2]] if match[2] else match[1].split("|"))

    examples = []
    for kind in rng.choices(list(_PATTERN_SHARES), list(_PATTERN_SHARES.values()), k=count):
        pattern = f"{{opening}} {{{kind}}} {{ending}}"
        while _CHOICE.search(pattern):
            pattern = _CHOICE.sub(choose, pattern)
        examples.append(_example(" ".join(pattern.split()), kind))
    return examples


def _read_sections(file: str) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    for line in (DATA / file).read_text(encoding="utf-8").splitlines():
        if line.startswith("= "):
            choices = sections[line.removeprefix("= ")] = []
        elif line.strip("#") and not line.startswith("# "):
            choices.append(line)
    return sections


def _example(marked: str, kind: str) -> Example:
    text = ""
    spans: dict[str, list[Span]] = {"drug": [], "reaction": []} if kind == "no reaction" else {"drug": []}
    for part in _MARKED.split(marked):
        if task := {"<": "reaction", "[": "drug"}.get(part[:1]):
            part = part[1:-1]
            spans.setdefault(task, []).append((len(text), len(text) + len(part)))
        text += part
    return Example(text, CLASSES[kind], spans)
