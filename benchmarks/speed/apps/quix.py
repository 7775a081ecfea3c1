"""A Quix Streams application, tuned: one topic to the next, with a batching sink so that the networks get batches."""

import os
import sys

import msgspec
from quixstreams import Application
from quixstreams.sinks import BatchingSink

from benchmarks.speed.apps.enriching import Enricher
from benchmarks.speed.figures import Stopwatch

networks, posts, raw, *scanned = sys.argv[1:]
posts, prefix = int(posts), os.environ["ADRWATCH_TOPIC_PREFIX"]
enricher, seen, stopwatch = Enricher(networks, *scanned), 0, None


class Enriched(BatchingSink):
    """Flushed before each commit, every five seconds. It takes all partitions' tweets together."""

    def __init__(self, producer):
        super().__init__()
        self._producer, self._tweets = producer, []

    def write(self, batch):
        self._tweets += [item.value for item in batch]

    def flush(self):
        super().flush()
        for record in enricher.records(self._tweets):
            self._producer.produce(f"{prefix}.enriched", msgspec.json.encode(record), record.key)
        self._tweets.clear()
        self._producer.flush()
        if seen == posts:
            stopwatch.report(posts - 1)


def count(*_):
    global seen, stopwatch
    seen += 1
    if seen == 1:
        stopwatch = Stopwatch()
    elif seen == posts:
        app.stop()


app = Application(
    os.environ["ADRWATCH_BROKER"],
    consumer_group=prefix,
    auto_offset_reset="earliest",
    auto_create_topics=False,
    broker_availability_timeout=0,  # spares two checks a message
    consumer_extra_config={"fetch.queue.backoff.ms": 10},  # or librdkafka rests a second whenever its queue is full
    producer_extra_config={"linger.ms": 100, "compression.type": "zstd"},
    on_message_processed=count,
    loglevel="WARNING",
)
app.dataframe(app.topic(raw, value_deserializer="json")).filter(enricher.passes).sink(Enriched(app.get_producer()))
app.run()
