"""Each service's edits, from its payloads through the real stages to the store."""

import json
from itertools import permutations
from types import SimpleNamespace

import msgspec
import pytest

from adrwatch.models import Models
from adrwatch.schemas import Record, Traffic
from adrwatch.streams.kafka.handlers import Handlers
from adrwatch.streams.readers import Chunk
from adrwatch.streams.scanning.scanner import Scanner
from tests.signals.invented import PSEUDONYMS, Shelf

REPORT, MENTION, OTHER = "zoloft gave me terrible insomnia", "just took my zoloft", "what a lovely day at the beach"
CREATED = "2024-03-01T08:00:00Z"


def bluesky(version, text):
    record = {"text": text, "createdAt": CREATED}
    commit = {"operation": "update" if version else "create", "collection": "app.bsky.feed.post", "rkey": "1"}
    return {"did": "did:plc:a", "time_us": (1709280000 + 300 * version) * 10**6, "commit": commit | {"record": record}}


def mastodon(version, text):
    edited_at = f"2024-03-01T08:{version}0:00Z" if version else None
    status = {"id": "1", "content": text, "created_at": CREATED, "edited_at": edited_at}
    return {"event": "status.update" if version else "update", "payload": status, "server": "mastodon.example"}


def x(version, text):
    ids = [str(1763350000000000000 + (300_000 * each << 22)) for each in range(version + 1)]
    return {"data": {"id": ids[-1], "text": text, "edit_history_tweet_ids": ids}}


@pytest.fixture(scope="module")
def models():
    return Models()


def by_scan(models, payload, aggregate_only):
    scanner = Scanner(models, PSEUDONYMS, aggregate_only=aggregate_only, count_traffic=True)
    scanned = scanner.chunk(Chunk("posts", [payload], [1], 0, None))
    return {"records": scanned.records, "traffic": [scanned.found.traffic]}


def on_topics(models, payload, aggregate_only):
    handlers, topics = Handlers(models, PSEUDONYMS, aggregate_only=aggregate_only), {"raw": [payload]}
    for topic, stage in {"raw": "preprocess", "candidates": "classify", "adr": "normalize"}.items():
        messages = [SimpleNamespace(value=value, headers=(), timestamp=1.8e12) for value in topics.get(topic, ())]
        for message in getattr(handlers, stage)(messages).messages:
            topics.setdefault(message.topic, []).append(message.value)
    return topics


def by_worker(models, payload, aggregate_only):
    topics = on_topics(models, payload, aggregate_only)
    return {
        "records": [msgspec.json.decode(value, type=Record) for value in topics.get("enriched", ())],
        "traffic": [msgspec.json.decode(value, type=Traffic) for value in topics["traffic"]],
    }


@pytest.mark.parametrize(("texts", "posts", "reports"), [((OTHER,), 0, 0), ((MENTION,), 1, 0), ((OTHER, REPORT), 1, 1)])
@pytest.mark.parametrize(("way", "aggregate_only"), [(by_scan, False), (by_worker, False), (by_worker, True)])
@pytest.mark.parametrize("service", [bluesky, mastodon, x])
def test_only_a_posts_last_text_counts_in_any_order(
    tmp_path, models, service, way, aggregate_only, texts, posts, reports
):
    payloads = [json.dumps(service(*edit)).encode() for edit in enumerate([REPORT, *texts])]
    batches = [way(models, payload, aggregate_only) for payload in payloads]
    assert batches[0]["records"][0].reports_adr
    for number, order in enumerate(permutations(batches)):
        with (shelf := Shelf(tmp_path / f"{number}.db")).open() as store:
            for batch in order:
                store.write(**batch)
        assert (len(shelf.records()), shelf.reports()) == (posts, reports)


@pytest.mark.parametrize(("last", "posts"), [(MENTION, 1), (OTHER, 0)])
@pytest.mark.parametrize(("way", "aggregate_only"), [(by_scan, False), (by_worker, True)])
def test_a_retweet_of_an_edit_leaves_with_that_edit_in_any_order(tmp_path, models, way, aggregate_only, last, posts):
    edit = x(1, REPORT)
    original = {"type": "retweeted", "id": edit["data"]["id"]}
    retweet = {"data": {"id": str(int(original["id"]) + 1), "text": REPORT, "referenced_tweets": [original]}}
    batches = [way(models, json.dumps(payload).encode(), aggregate_only) for payload in (edit, retweet, x(2, last))]
    assert batches[1]["records"][0].repost_of == batches[0]["records"][0].key
    for number, order in enumerate(permutations(batches)):
        with (shelf := Shelf(tmp_path / f"{number}.db")).open() as store:
            for batch in order:
                store.write(**batch)
        assert (len(shelf.records()), shelf.reports()) == (posts, 0)


@pytest.mark.parametrize(("text", "whole"), [(REPORT, {"raw", "candidates", "adr"}), (OTHER, {"raw"})])
def test_in_aggregate_only_mode_only_the_stages_own_topics_hold_an_edits_text_id_or_time(models, text, whole):
    payload = mastodon(1, text)
    payload["payload"] |= {"id": "110000000000000042", "edited_at": "2024-03-01T08:10:37Z"}
    topics = on_topics(models, json.dumps(payload).encode(), aggregate_only=True)
    for secret in (text, "110000000000000042", "08:10:37"):
        assert {topic for topic, values in topics.items() if secret.encode() in b"".join(values)} == whole


def test_a_repost_of_a_withdrawn_text_does_not_keep_its_report(shelf, models):
    original = x(0, REPORT)["data"]
    repost = {"id": "1763360000000000000", "text": REPORT, "referenced_tweets": [original | {"type": "retweeted"}]}
    with shelf.open() as store:
        store.write(**by_scan(models, json.dumps(repost).encode(), False))
        assert shelf.reports() == 1
        store.write(**by_scan(models, json.dumps(x(1, OTHER)).encode(), False))
    assert shelf.records() == []


@pytest.mark.parametrize("deleted", range(3))
def test_deleting_any_version_of_an_edited_tweet_removes_it_in_any_order(tmp_path, models, deleted):
    versions = [x(n, REPORT) for n in range(3)]
    batches = [by_scan(models, json.dumps(version).encode(), False) for version in versions]
    batches.append({"deleted": [f"twitter:{versions[deleted]['data']['id']}"]})
    for number, order in enumerate(permutations(batches)):
        with (shelf := Shelf(tmp_path / f"{number}.db")).open() as store:
            for batch in order:
                store.write(**batch)
        assert shelf.records() == []
