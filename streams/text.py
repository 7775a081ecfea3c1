"""What is done to text from outside, whatever its source."""

import re
import unicodedata
from functools import lru_cache

MASK = "@user"

# Besides English: Twitter's codes for no language in particular, and what tools write for "unknown".
_ENGLISH_OR_UNKNOWN = {"en", "eng", "english", "und", "zxx", "art", "qam", "qct", "qht", "qme", "qst", "mul"}
_ENGLISH_OR_UNKNOWN |= {"unknown", "undefined", "unk", "un", "xx", "none", "null", "nan", "na"}

_WORD = "0-9A-Za-z_\u00c0-\u024f\u0300-\u036f"  # Latin and its accents: other scripts follow a handle with no space
_DOMAIN = r"(?:[0-9A-Za-z-]{1,63}\.){1,8}[A-Za-z]{2,24}"
_ADDRESS = re.compile(rf"(?<![{_WORD}.+%-])(\.*+)@?[{_WORD}][{_WORD}.+%-]*+(?<!\.)@{_DOMAIN}(?![{_WORD}])")
_AT = rf"(?=[@\uff20])(?:(?<![{_WORD}])|(?<=_)|(?<=\b(?i:rt|mt|ht|cc))|(?<=\b(?i:via)))"
_TWITTER_HANDLE = re.compile(rf"{_AT}(?:[@\uff20][{_WORD}]++)++")
_HANDLE = re.compile(rf"{_AT}(?:[@\uff20][{_WORD}]++(?:[.-][{_WORD}]++)*+)++")
_PROFILE_LINK = re.compile(
    r"""(
        (?<![\w-])(?<!pic\.)
        (?: (?:twitter|[fv]xtwitter|x|instagram|facebook)\.com/(?:\#!/)?(?!(?:i|p|reel|hashtag|search|intent)\b)
          | bsky\.app/profile/ | t\.me/ | linkedin\.com/in/ )
      | \.[a-z]{2,24}/(?:users?|u)/ | [?&]screen_name= | \w/(?=%40)
    ) [\w%]++(?:[.:-]\w++)*+""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_BLUESKY_NAME = re.compile(r"@?(?<![\w-])[\w-]++\.bsky\.social\b", re.IGNORECASE | re.ASCII)


@lru_cache(maxsize=1024)
def may_be_english(lang: str | None) -> bool:
    code = re.search(r"[^\W\d_]{2,}", unicodedata.normalize("NFKC", lang or "").lower())
    return code is None or code[0] in _ENGLISH_OR_UNKNOWN


def mask_handles(text: str, source: str) -> str:
    """Replace handles, e-mail addresses, and the account in a link to a profile or a post, by @user."""
    if "/" in text:
        text = _PROFILE_LINK.sub(rf"\1{MASK}", text)
    if ".bsky." in text:
        text = _BLUESKY_NAME.sub(MASK, text)
    if "@" in text or "\uff20" in text:
        text = _ADDRESS.sub(rf"\1{MASK}", text)
        # A dot or a hyphen ends a Twitter handle, and what follows it is part of the sentence.
        text = (_TWITTER_HANDLE if source == "twitter" else _HANDLE).sub(MASK, text)
    return text


def printable(text: str) -> str:
    """Text that cannot steer a terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
