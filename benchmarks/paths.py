"""Times each input format and the Python API at two sizes, to show a path that is slow or grows faster than its input.

    python -m benchmarks.paths [--posts 20000]

The posts are invented and none passes the gate, except in the last row, so the figures are those of reading.
"""

import argparse
import bz2
import csv
import gzip
import io
import json
import lzma
import tempfile
import time
import zipfile
from functools import partial
from pathlib import Path

from adrwatch.streams import scan, scan_posts
from adrwatch.streams.readers.compression import zstd
from tests.kafka.posts import ADR, stream

SECRET = "benchmark"


def lines(tweets):
    return "".join(f"{json.dumps(tweet)}\n" for tweet in tweets).encode()


def plain(tweets):
    return [{"id": tweet["id_str"], "created_at": tweet["created_at"], "text": tweet["text"]} for tweet in tweets]


def table(tweets):
    rows = plain(tweets)
    csv.writer(text := io.StringIO()).writerows([rows[0], *map(dict.values, rows)])
    return text.getvalue().encode()


def zipped(tweets):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("tweets.jsonl", lines(tweets))
    return file.getvalue()


FILES = {
    "tweets.jsonl": lines,
    "tweets.jsonl.gz": lambda tweets: gzip.compress(lines(tweets)),
    "tweets.jsonl.bz2": lambda tweets: bz2.compress(lines(tweets)),
    "tweets.jsonl.xz": lambda tweets: lzma.compress(lines(tweets), preset=1),
    "tweets.jsonl.zst": lambda tweets: zstd.compress(lines(tweets)),
    "tweets.zip": zipped,
    "array.json": lambda tweets: json.dumps(tweets, indent=1).encode(),
    "plain.jsonl": lambda tweets: lines(plain(tweets)),
    "table.csv": table,
    "texts.txt": lambda tweets: "\n".join(tweet["text"] for tweet in tweets).encode(),
}


def microseconds(records, posts):
    started = time.process_time()
    list(records)
    return (time.process_time() - started) / posts * 1e6


def from_file(name, tweets):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(FILES[name](tweets))
        return microseconds(scan(path, secret=SECRET, threads=1), len(tweets))


def one_at_a_time(texts):
    return microseconds((list(scan_posts(text, secret=SECRET)) for text in texts), len(texts))


PATHS = {
    **{f"`scan` of {name}": partial(from_file, name) for name in FILES},
    "`scan_posts`, all in one call": lambda tweets: microseconds(scan_posts(tweets, secret=SECRET), len(tweets)),
    "`scan_posts`, a call each": lambda tweets: one_at_a_time([tweet["text"] for tweet in tweets[::10]]),
    "the same, reporting a reaction": lambda tweets: one_at_a_time([f"{ADR} {t['id_str']}" for t in tweets[::200]]),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--posts", type=int, default=20_000)
    large = parser.parse_args().posts
    tweets = list(stream(large + large // 10, medical_share=0))
    list(scan_posts([ADR, *tweets], secret=SECRET))  # loads the models
    print(f"| CPU µs a post | {large // 10:,} posts | {large:,} posts |\n|---|---|---|")
    for name, measure in PATHS.items():
        print(f"| {name} | {measure(tweets[large:]):,.0f} | {measure(tweets[:large]):,.0f} |", flush=True)


if __name__ == "__main__":
    main()
