"""How far a deployment's consumers are behind."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from aiokafka import AIOKafkaConsumer, TopicPartition, errors
from aiokafka.admin import AIOKafkaAdminClient

from adrwatch.streams.kafka import topics
from adrwatch.streams.kafka.cluster import Cluster
from adrwatch.streams.kafka.connection import PATIENCE, admin_client, reader

Offsets = dict[TopicPartition, int]


@dataclass(frozen=True)
class Backlog:
    """One topic's messages that its consumer group has not committed."""

    positions: Offsets
    ends: Offsets
    retention_ms: int

    def before(self, ends: Offsets) -> int:
        return sum(max(0, end - self.positions[partition]) for partition, end in ends.items())

    @property
    def size(self) -> int:
        return self.before(self.ends)


@dataclass(frozen=True)
class Surveyor:
    """Asks the broker, so it also sees the stages that no running worker has."""

    cluster: Cluster
    admin: AIOKafkaAdminClient
    consumer: AIOKafkaConsumer

    async def backlogs(self) -> dict[str, Backlog]:
        """By topic, in the order of the flow. The signals agent's topics count once it has committed anything."""
        committed, names = await self._committed(self.cluster.prefix), list(topics.INPUTS.values())
        if stored := await self._committed(self.cluster.signals_group):
            committed |= stored
            names += topics.STORED
        described = await topics.describe(self.cluster, self.admin, names)
        partitions = [partition for topic in described.values() for partition in topic.partitions]
        starts = await self.consumer.beginning_offsets(partitions)
        ends = await self.consumer.end_offsets(partitions)
        return {
            name: Backlog(
                positions={p: max(starts[p], committed.get(p, 0)) for p in described[name].partitions},
                ends={p: ends[p] for p in described[name].partitions},
                retention_ms=int(described[name].config["retention.ms"]),
            )
            for name in names
        }

    async def members(self, group: str) -> list[dict[str, Any]]:
        """Waits for the group's coordinator, which a broker that has just started is still loading."""
        async with asyncio.timeout(PATIENCE):
            while True:
                try:
                    (response,) = await self.admin.describe_consumer_groups([group])
                    (described,) = response.to_object()["groups"]
                    if described["error_code"]:
                        raise errors.for_code(described["error_code"])(group)
                    return list(described["members"])
                except errors.BrokerResponseError as error:
                    if not error.retriable:
                        raise
                await asyncio.sleep(0.1)

    async def _committed(self, group: str) -> Offsets:
        await self.members(group)  # aiokafka takes a coordinator that is not ready for one that has no offsets
        offsets = await self.admin.list_consumer_group_offsets(group)
        return {partition: committed.offset for partition, committed in offsets.items()}

    async def retention_used(self, backlog: Backlog) -> float:
        """The oldest waiting message's age as a share of the retention, in tenths, so that none need be fetched."""
        waiting = [partition for partition, end in backlog.ends.items() if backlog.positions[partition] < end]
        tenths = 0
        while waiting and backlog.retention_ms > 0 and tenths < 10:
            moment = max(0, int(time.time() * 1000 - backlog.retention_ms * (tenths + 1) / 10))
            newer = await self.consumer.offsets_for_times(dict.fromkeys(waiting, moment))
            waiting = [p for p in waiting if newer[p] is None or backlog.positions[p] < newer[p].offset]
            tenths += bool(waiting)
        return tenths / 10


@asynccontextmanager
async def surveyor(cluster: Cluster) -> AsyncIterator[Surveyor]:
    async with admin_client(cluster) as admin, reader(cluster) as consumer:
        yield Surveyor(cluster, admin, consumer)


async def backlogs(cluster: Cluster) -> dict[str, Backlog]:
    async with surveyor(cluster) as survey:
        return await survey.backlogs()


async def catch_up(cluster: Cluster, on_progress: Callable[[str, int], None]) -> None:
    """Wait until what is on the raw topic now has been through every stage, however much arrives after it."""
    async with surveyor(cluster) as survey:
        for topic in (*topics.INPUTS.values(), *topics.STORED):
            backlog = (await survey.backlogs()).get(topic)
            ends = backlog.ends if backlog else {}
            while backlog and (waiting := backlog.before(ends)):
                on_progress(topic, waiting)
                await asyncio.sleep(0.2)
                backlog = (await survey.backlogs()).get(topic)
