"""A deployment's topics: what they are, and their creation."""

import asyncio
from collections.abc import Iterable
from typing import NamedTuple

from aiokafka import TopicPartition, errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from adrwatch.schemas.errors import UserError
from adrwatch.streams.kafka.cluster import Cluster
from adrwatch.streams.kafka.connection import PATIENCE, BrokerDownError, admin_client
from adrwatch.streams.logs import log

RAW = "raw"
CANDIDATES = "candidates"
ADR = "adr"
ENRICHED = "enriched"
TRAFFIC = "traffic"
DEAD_LETTER = "dead-letter"
SECRET_CHECK = "secret-check"

INPUTS = {"preprocess": RAW, "classify": CANDIDATES, "normalize": ADR}
"""The topic that each stage reads."""

STORED = (ENRICHED, TRAFFIC)
"""The topics that the signals agent reads."""

_PARTITIONED = (RAW, CANDIDATES, ADR, ENRICHED)
TOPICS = (*_PARTITIONED, TRAFFIC, DEAD_LETTER, SECRET_CHECK)

DAY_MS = 86_400_000
# These two are at the limits that managed services commonly set.
_MAX_MESSAGE_BYTES = 8 * 2**20
_SEGMENT_MS = DAY_MS // 6


class Topic(NamedTuple):
    """A topic as the broker has it."""

    partitions: list[TopicPartition]
    replicas: int
    config: dict[str, str]


async def prepare_topics(cluster: Cluster, *, wait: bool = False) -> None:
    """Create the topics that are missing. An absent broker is an error, or with `wait` is logged once and awaited."""
    logged = False
    while True:
        try:
            async with admin_client(cluster) as admin:
                return await create_missing(cluster, admin)
        except BrokerDownError as error:
            if not wait:
                raise
            if not logged:
                log.error(f"{error} Waiting for it.")
                logged = True
        await asyncio.sleep(1)


async def create_missing(cluster: Cluster, admin: AIOKafkaAdminClient) -> None:
    """Topics that exist are left as they are."""
    if missing := await missing_topics(cluster, admin):
        replication = cluster.replicas_on(len((await admin.describe_cluster())["brokers"]))
        response = await admin.create_topics([_new_topic(cluster, name, replication) for name in missing])
        for topic, code, detail in response.topic_errors:
            if errors.for_code(code) not in (errors.NoError, errors.TopicAlreadyExistsError):
                raise UserError(f"Kafka would not create {topic} ({detail}): create it by hand, or change the options.")
        async with asyncio.timeout(PATIENCE):
            while await missing_topics(cluster, admin):
                await asyncio.sleep(0.05)


async def missing_topics(cluster: Cluster, admin: AIOKafkaAdminClient) -> list[str]:
    existing = await admin.list_topics()
    return [name for name in TOPICS if cluster.topic(name) not in existing]


async def describe(cluster: Cluster, admin: AIOKafkaAdminClient, names: Iterable[str]) -> dict[str, Topic]:
    """The named topics, which must exist."""
    topics = {cluster.topic(name): name for name in names}
    layouts = {layout["topic"]: layout["partitions"] for layout in await admin.describe_topics(list(topics))}
    (response,) = await admin.describe_configs([ConfigResource(ConfigResourceType.TOPIC, topic) for topic in topics])
    described = {}
    for code, _, _, topic, entries in response.resources:
        if code:
            raise errors.for_code(code)(topic)
        described[topics[topic]] = Topic(
            partitions=[TopicPartition(topic, partition["partition"]) for partition in layouts[topic]],
            replicas=min((len(partition["replicas"]) for partition in layouts[topic]), default=0),
            config={key: value for key, value, *_ in entries},
        )
    return described


def _new_topic(cluster: Cluster, name: str, replication: int) -> NewTopic:
    config = {
        "retention.ms": -1 if name == SECRET_CHECK else round(cluster.retention_days * DAY_MS),
        # Retention removes whole segments, so a message outlives it by at most this.
        "segment.ms": _SEGMENT_MS,
        # Retention then counts from arrival, even if a producer stamps a post with its own, old date.
        "message.timestamp.type": "LogAppendTime",
        "max.message.bytes": _MAX_MESSAGE_BYTES,
        "min.insync.replicas": 2 if replication >= 3 else 1,
    }
    return NewTopic(
        cluster.topic(name),
        num_partitions=cluster.partitions if name in _PARTITIONED else 1,
        replication_factor=replication,
        topic_configs={key: str(value) for key, value in config.items()},
    )
