"""A Faust app whose agents get whole batches, and whose offsets never pass unfinished work.

This is the one file that knows the insides of Faust and aiokafka, whose versions are pinned for it.

Faust as it comes acknowledges an event even if its agent raised or its sends were refused, and is slow an event at a
time. This consumer works in rounds instead: fetch, give each topic's agent its messages as one event, wait until every
agent has reported success, and only then let the fetched positions be committed. A rebalance or a stop waits for the
round, and commits it.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple, cast

import faust
from aiokafka import AIOKafkaConsumer, ConsumerRecord
from faust.app import BootStrategy
from faust.tables import TableManager
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, Message
from mode import ServiceT
from mode.utils.locks import Event

from adrwatch.streams.kafka.cluster import Cluster
from adrwatch.streams.kafka.connection import hang_up
from adrwatch.streams.kafka.rounds import MESSAGES_A_FETCH, rounds
from adrwatch.streams.kafka.topics import RAW


@dataclass
class Batch:
    """One round's messages of one topic, in the order of each partition."""

    messages: list[ConsumerRecord] = field(default_factory=list)
    done: asyncio.Future[None] = field(default_factory=asyncio.Future)

    @contextmanager
    def handling(self) -> Iterator[list[ConsumerRecord]]:
        """If the block completes, the batch may be committed. If it raises, the app stops with that error."""
        try:
            yield self.messages
        except Exception as error:
            self.done.set_exception(error)
        else:
            self.done.set_result(None)


class _Fetch(NamedTuple):
    messages: list[ConsumerRecord]
    positions: dict[TP, int]
    rebalances: int


class _ConsumerThread(driver.AIOKafkaConsumerThread):
    """Faust's thread for the Kafka client, which keeps up the heartbeats."""

    app: "BatchApp"

    def _create_worker_consumer(self, transport: driver.Transport) -> AIOKafkaConsumer:
        return AIOKafkaConsumer(
            **self.app.cluster.client_options(),
            group_id=self.app.cluster.prefix,
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            # Light traffic gathers for a moment, or the worker would spin on rounds of one message.
            # A post waits up to twice this at each of three stages.
            fetch_min_bytes=2**20,
            fetch_max_wait_ms=10,
            # A killed worker's partitions move on after the session; a live one may finish its round first.
            session_timeout_ms=8_000,
            heartbeat_interval_ms=500,
            rebalance_timeout_ms=120_000,
        )

    async def on_thread_stop(self) -> None:
        await hang_up(super().on_thread_stop(), seconds=2)  # which first leaves the group

    async def fetch(self) -> _Fetch:
        consumer = self._ensure_consumer()
        messages = await consumer.getmany(timeout_ms=200, max_records=MESSAGES_A_FETCH)
        # Positions, unlike the messages' offsets, also pass transaction markers and aborted messages.
        assignment = consumer._subscription.subscription.assignment
        consumed = assignment.all_consumed_offsets() if assignment else {}
        positions = {TP(*partition): position.offset for partition, position in consumed.items()}
        return _Fetch(list(chain.from_iterable(messages.values())), positions, self.app.rebalancing_count)


class _Consumer(driver.Consumer):
    app: "BatchApp"
    _thread: _ConsumerThread

    def __post_init__(self) -> None:
        self.failure: Exception | None = None
        self.failed = Event()
        self._round = asyncio.Lock()
        self._committing = asyncio.Lock()
        self._handled: dict[TP, int] = {}
        self._committed: dict[TP, int] = {}

    def _new_consumer_thread(self) -> _ConsumerThread:
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    async def _drain_messages(self, fetcher: ServiceT) -> None:
        try:
            await self._run_rounds()
        except Exception as error:  # kept from Faust, which cannot stop cleanly once it has crashed
            self.failure = error
            self.failed.set()

    async def _run_rounds(self) -> None:
        while True:
            fetch: _Fetch = await self._thread.call_thread(self._thread.fetch)
            for messages, positions in rounds(fetch.messages, fetch.positions, self.app.cluster.topic(RAW)):
                await self.app.flow_control.acquire()
                async with self._round:
                    # After a rebalance, the partitions' new owners fetch again from the committed offsets.
                    if fetch.rebalances != self.app.rebalancing_count or self.app.draining:
                        break
                    await self._deliver(messages)
                    self._handled = positions
                    self.app.last_round = time.monotonic()

    async def _deliver(self, messages: list[ConsumerRecord]) -> None:
        batches: defaultdict[str, Batch] = defaultdict(Batch)
        for message in messages:
            batches[message.topic].messages.append(message)
        for topic, batch in batches.items():
            last, value = batch.messages[-1], cast(bytes, batch)
            event = Message(topic, last.partition, last.offset, last.timestamp / 1000, 0, None, None, value, None, 0, 0)
            event.generation_id = self.app.consumer_generation_id
            await self.callback(event)
        await asyncio.gather(*(batch.done for batch in batches.values()))

    async def commit(self, topics: object = None, start_new_transaction: bool = True) -> bool:
        """Faust calls this on a timer. The broker refuses it only once the partitions have gone to another worker."""
        async with self._committing:
            handled = self._handled
            if handled != self._committed and await self._commit(handled):
                self._committed = handled
            return handled == self._committed

    async def finish_round(self) -> None:
        async with self._round:
            self.app.flow_control.suspend()
            await self.commit()
            self._handled, self._committed = {}, {}

    # Faust's own handling of these two drops fetched messages, then recovers tables, of which we have none.

    async def on_partitions_revoked(self, revoked: set[TP]) -> None:
        await self.finish_round()

    async def on_partitions_assigned(self, assigned: set[TP], generation_id: int = 0) -> None:
        await self.app.topics.on_partitions_assigned(assigned)
        self.app.flow_control.resume()
        self.app.on_rebalance_end()
        await self.app._fetcher.maybe_start()

    def close(self) -> None:
        """Faust would cut the connection if a rebalance came while it stops, and then never leave the group."""

    async def verify_all_partitions_active(self) -> None:
        """Left to the worker's health check."""


class _Transport(driver.Transport):
    Consumer = _Consumer


class _Boot(BootStrategy):
    enable_kafka_producer = False
    enable_web = False

    def tables(self) -> list[ServiceT]:
        return []


class BatchApp(faust.App):
    """Its agents read `batches(name)`, and publish through our own publisher."""

    BootStrategy = _Boot
    consumer: _Consumer
    tables: TableManager

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster.prefix, broker_commit_interval=0.5, topic_disable_leader=True)
        self.cluster = cluster
        self.draining = False
        self.last_round: float | None = None
        """When a round, even an empty one, last ended, by the monotonic clock."""

    def batches(self, name: str) -> faust.TopicT:
        """A topic whose events are each a Batch."""
        return self.topic(self.cluster.topic(name), schema=_BatchSchema(), acks=False)

    def _new_transport(self) -> _Transport:
        return _Transport(self.conf.broker_consumer, self)

    async def on_first_start(self) -> None:
        """Faust would make folders for tables, and wait for them."""
        self.tables._tables_registered.set()

    async def serve(self) -> None:
        """Run until cancelled. Raises what made an agent or Faust fail. Call `drain` afterwards in either case."""
        await self.start()
        await self.wait(self.consumer.failed)
        raise self.consumer.failure or self.crash_reason or RuntimeError("Faust stopped")

    async def drain(self) -> None:
        """Finish and commit the round in hand, and leave the group. Blocks while the broker is down."""
        if self.started:
            self.draining = True
            await self.consumer.finish_round()
            await self.stop()


class _BatchSchema(faust.Schema[None, Any]):
    def loads_value(self, app: faust.types.AppT, message: Message, **_: Any) -> Any:
        return message.value
