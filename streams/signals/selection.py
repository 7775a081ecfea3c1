"""The drugs, reactions and dates that a user asks about."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from difflib import get_close_matches
from typing import Self

from adrwatch.schemas.errors import UserError
from adrwatch.streams.stages.tally import DAY
from adrwatch.streams.store import Snapshot

_FOREVER = 2**40


@dataclass(frozen=True)
class Selection:
    """Ingredients and MedDRA codes, where None means any, and a span of Unix seconds. Undated posts are at time 0."""

    drugs: frozenset[str] | None = None
    codes: frozenset[str] | None = None
    since: int = 0
    until: int = _FOREVER

    @classmethod
    def of(
        cls,
        store: Snapshot,
        drugs: Sequence[str] | None,
        reactions: Sequence[str] | None,
        first_day: datetime | None,
        last_day: datetime | None,
    ) -> Self:
        """Look up names as users type them: a drug by any name that a post used, a reaction by name or code.

        A name that the store lacks selects nothing, and gets a warning on standard error.
        """
        since = max(_seconds(first_day), 1) if first_day else int(last_day is not None)
        until = _seconds(last_day) + DAY if last_day else _FOREVER
        if since >= until:
            raise UserError("--since is after --until; swap them")
        spellings = [*store.spellings(), *((name, name) for name in store.drugs().values())]
        terms = [(label, code) for code, name in store.terms().values() for label in (code, name)]
        return cls(_look_up(drugs, spellings), _look_up(reactions, terms), since, until)

    @property
    def dated(self) -> bool:
        return self.since > 0

    @property
    def named(self) -> bool:
        return self.drugs is not None or self.codes is not None


def _seconds(day: datetime) -> int:
    return int(day.replace(tzinfo=UTC).timestamp())


def _look_up(typed: Sequence[str] | None, labels: Iterable[tuple[str, str]]) -> frozenset[str] | None:
    if not typed:
        return None
    meanings: dict[str, set[str]] = {}
    for label, meaning in labels:
        meanings.setdefault(label.casefold(), set()).add(meaning)
    names = [name.strip().casefold() for name in typed]
    for name in (name for name in names if name not in meanings):
        hints = " or ".join(map(repr, get_close_matches(name, meanings)))
        print(f"No stored post names {name!r}." + (f" Did you mean {hints}?" if hints else ""), file=sys.stderr)
    return frozenset(meaning for name in names for meaning in meanings.get(name, ()))
