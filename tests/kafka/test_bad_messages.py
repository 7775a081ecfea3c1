"""Whatever is on a topic, it ends as a record, a counted skip or a dead letter; and good posts beside it pass."""

import asyncio
import base64
import json
import random
import shutil
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

from aiokafka import AIOKafkaProducer

from adrwatch.models.bundle import DEFAULT
from tests.kafka.posts import ADR, tweet

FAULTY = (sys.executable, Path(__file__).with_name("faulty_worker.py"))
JUNK = {
    None: "empty",
    bytes(range(128, 256)): "not_json",
    b'{"weather": "fine"}': "unknown_format",
    b'{"text":' + b"[" * 500_000 + b"]" * 500_000 + b"}": "too_deep",
    json.dumps(tweet(0, "zoloft " * 150_000)).encode(): "too_large",
}


def ids(pipeline):
    return sorted(int(record["id"]) for record in pipeline.records())


def payload(letter):
    return letter["payload"] and base64.b64decode(letter["payload"])


def test_junk_in_every_codec_is_refused_by_name_and_the_posts_beside_it_pass(pipeline):
    codecs = [None, "gzip", "snappy", "lz4", "zstd"]
    for number, codec in enumerate(codecs):
        pipeline.send("raw", [*JUNK, tweet(number)], key=b"\xff\xfe", compression_type=codec)
    pipeline.send("candidates", [b"junk", tweet(9)])
    pipeline.worker()
    pipeline.drain()

    assert ids(pipeline) == [0, 1, 2, 3, 4]
    letters = pipeline.records("dead-letter")
    refused = Counter((payload(letter), letter["reason"]) for letter in letters if letter["stage"] == "preprocess")
    assert refused == dict.fromkeys(JUNK.items(), len(codecs))
    assert [letter["reason"] for letter in letters if letter["stage"] == "classify"] == ["bad_record"] * 2


def test_only_committed_transactions_are_read_and_their_markers_leave_no_lag(pipeline):
    async def produce():
        options = pipeline.cluster.client_options()
        async with AIOKafkaProducer(**options, transactional_id=pipeline.cluster.prefix) as producer:
            for number in (1, 2, 3, 4):
                with suppress(InterruptedError):
                    async with producer.transaction():
                        value = json.dumps(tweet(number)).encode()
                        await producer.send_and_wait(pipeline.cluster.topic("raw"), value, partition=0)
                        if number % 2 == 0:
                            raise InterruptedError

    pipeline.create_topics()
    asyncio.run(produce())
    pipeline.worker()
    pipeline.drain()
    assert ids(pipeline) == [1, 3]


def test_a_flood_of_junk_does_not_stop_the_worker(pipeline):
    pipeline.send("raw", [b"junk %d" % number for number in range(5000)] + [tweet(1)], key=b"one partition")
    worker = pipeline.worker()
    pipeline.drain()
    assert (ids(pipeline), len(pipeline.read("dead-letter")), worker.ready().stop()) == ([1], 5000, 0)


def test_a_post_that_makes_a_stage_raise_is_dead_lettered_alone_and_passes_when_redriven(pipeline):
    pipeline.send("raw", [tweet(number, f"{ADR} boom" if number == 7 else ADR) for number in range(20)])
    worker = pipeline.worker(command=FAULTY)
    pipeline.drain()
    assert worker.stop() == 0

    assert ids(pipeline) == [number for number in range(20) if number != 7]
    (letter,) = map(json.loads, pipeline.run("dead-letters", "--json").stdout.splitlines())
    assert (letter["stage"], letter["reason"], letter["key"]) == ("classify", "stage_error", "twitter:7")
    assert "ArithmeticError" in letter["detail"]
    assert "zoloft" not in worker.log + letter["detail"]

    pipeline.run("dead-letters", "--redrive")
    pipeline.worker()
    pipeline.drain()
    assert ids(pipeline) == list(range(20))
    assert pipeline.run("dead-letters", "--json").stdout == ""


def test_a_stage_that_fails_on_every_post_stops_the_worker_and_drains_nothing(pipeline, tmp_path):
    worker = pipeline.worker(command=FAULTY).ready()
    (tmp_path / "broken").touch()
    pipeline.send("raw", map(tweet, range(20)))

    assert worker.wait() == 1
    assert "The classify stage fails even on a good post (ArithmeticError" in worker.log
    assert pipeline.read("dead-letter") == []
    pipeline.worker()
    pipeline.drain()
    assert set(ids(pipeline)) == set(range(20))


def test_a_stage_that_fails_on_every_real_post_stops_the_worker_too(pipeline):
    pipeline.send("raw", [tweet(number, "zoloft boom") for number in range(400)])
    worker = pipeline.worker(command=FAULTY)
    assert worker.wait() == 1
    assert "The classify stage fails on every post (ArithmeticError" in worker.log
    assert len(pipeline.read("dead-letter")) < 100


def test_a_later_versions_record_stops_the_worker_and_stays_on_its_topic(pipeline):
    pipeline.send("candidates", [{"schema": 2, "key": "twitter:1"}])
    worker = pipeline.worker()
    assert worker.wait() == 1
    assert "records of schema 2: upgrade this worker" in worker.log
    assert (pipeline.backlogs()["candidates"].size, pipeline.read("dead-letter")) == (1, [])


def test_a_damaged_bundle_stops_the_worker_before_it_reads_anything(pipeline, tmp_path):
    bundle = shutil.copytree(DEFAULT, tmp_path / "bundle")
    damaged = max(bundle.iterdir(), key=lambda file: file.stat().st_size)
    damaged.write_bytes(b"damaged")
    pipeline.send("raw", [tweet(1)])

    worker = pipeline.worker("--bundle", bundle)
    assert worker.wait() == 1
    assert damaged.name in worker.log
    assert pipeline.backlogs()["raw"].size == 1


def test_no_offset_is_committed_past_a_send_that_the_broker_rejects(pipeline):
    pipeline.configure("traffic", {"cleanup.policy": "compact"})  # a compacted topic rejects messages with no key
    pipeline.send("raw", [tweet(1)])

    worker = pipeline.worker()
    assert worker.wait() == 1
    assert f"Kafka refused to write to {pipeline.cluster.topic('traffic')}" in worker.log
    assert pipeline.backlogs()["raw"].size == 1


def test_a_record_too_large_for_its_topic_is_a_dead_letter_and_not_a_crash(pipeline):
    noise = random.Random(0).randbytes(30_000)
    pipeline.configure("enriched", {"max.message.bytes": "2000"})
    pipeline.configure("dead-letter", {"max.message.bytes": "20000"})
    long_posts = [tweet(100, f"{ADR} {noise[:3000].hex()}"), tweet(101, f"{ADR} {noise.hex()}")]
    pipeline.send("raw", [*map(tweet, range(50)), *long_posts])
    pipeline.worker("--all")
    pipeline.drain()

    assert ids(pipeline) == list(range(50))
    letters = {letter["key"]: (letter["reason"], bool(payload(letter))) for letter in pipeline.records("dead-letter")}
    assert letters == {"twitter:100": ("no_room", True), "twitter:101": ("no_room", False)}

    pipeline.configure("enriched", {"max.message.bytes": "1000000"})
    assert "Re-driven: 1. Cleared, having no payload to send: 1." in pipeline.run("dead-letters", "--redrive").stderr
    assert ids(pipeline) == [*range(50), 100]
