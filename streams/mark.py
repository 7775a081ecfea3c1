"""A pipe has no headers, so a line that must stay aggregate-only says so in its first field."""

_MARK = b'{"aggregate_only":true,'


def marked(payload: bytes) -> bytes:
    return _MARK + payload.lstrip().removeprefix(b"{")


def is_marked(payload: bytes | None) -> bool:
    return payload is not None and payload.startswith(_MARK)
