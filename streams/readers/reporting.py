"""What `scan` and `replay` both tell a person about bad input."""

from collections.abc import Container, Sequence
from pathlib import Path

from adrwatch.schemas.errors import UserError
from adrwatch.streams.text import printable

PROBLEMS_SHOWN = 100


def require_readable(paths: Sequence[Path], readable: Container[Path]) -> None:
    """Bad lines among good ones are no mistake, but an input with nothing readable in it is."""
    if unread := [str(path) for path in paths if path not in readable]:
        names = ", ".join(unread[:5]) + (f" and {len(unread) - 5:,} more" if len(unread) > 5 else "")
        names = "standard input" if names == "-" else printable(names)
        raise UserError(f"nothing readable in {names}; docs/inputs.md lists the formats")
