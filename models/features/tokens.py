"""How the UKNLP systems split a post."""

import html
import re

_REWRITES = [
    (re.compile(r"(?:https?://|pic\.twitter\.com/)\S+"), " url "),
    (re.compile(r"@\w+"), " @ "),
    (re.compile("[\u2018\u2019]"), "'"),
    (re.compile(r"(\D)\1{2,}"), r"\1\1"),  # "sooooo"
]
_TOKEN = re.compile(r"\d+|[^\W\d_]+(?:'[a-z]+)?|[:;]-?[()]|[^\w\s#\ufe0f]")


def tokens(text: str) -> list[str]:
    """Words, numbers, emoji and punctuation, in lower case."""
    text = html.unescape(text).lower()
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return _TOKEN.findall(text)
