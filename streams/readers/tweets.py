"""What Twitter's formats have in common."""

from datetime import datetime, timedelta

from adrwatch.streams.readers.dates import EPOCH
from adrwatch.streams.readers.items import Deletion, Id, Post, Removal

ACCOUNT_GONE = "user_delete"  # a removal is for good, whereas a protected or suspended account comes back
_ID_EPOCH_MS = 1288834974657


def time_in_id(tweet_id: str) -> datetime | None:
    """When a tweet was posted. Ids have held their time since November 2010."""
    if 15 <= len(tweet_id) <= 19 and tweet_id.isdecimal():
        return EPOCH + timedelta(seconds=((int(tweet_id) >> 22) + _ID_EPOCH_MS) // 1000)
    return None


def unescape(text: str) -> str:
    """Twitter encodes three entities and no others, so `&copy` in a text is meant as it stands."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def tweet(
    tweet_id: Id,
    text: str,
    created_at: datetime | None,
    lang: str | None,
    author: Id | None,
    retweet_of: Id | None = None,
    first_version: Id | None = None,
) -> Post:
    """A tweet, whose text is as Twitter encodes it, as a post."""
    tweet_id = str(tweet_id)
    is_edit = first_version and str(first_version) != tweet_id
    return Post(
        "twitter",
        tweet_id,
        f"twitter:{tweet_id}",
        unescape(text) if "&" in text else text,
        created_at or time_in_id(tweet_id),
        lang,
        str(author) if author else None,
        f"twitter:{retweet_of}" if retweet_of else None,
        f"twitter:{first_version}" if is_edit else None,
        (time_in_id(tweet_id) or created_at) if is_edit else None,
    )


def deletion(tweet_id: Id) -> Deletion:
    return Deletion(f"twitter:{tweet_id}")


def removal(user_id: Id) -> Removal:
    return Removal("twitter", str(user_id))
