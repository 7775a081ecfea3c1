"""What `adrwatch doctor` checks on Kafka. It changes nothing there."""

from collections.abc import AsyncIterator, Iterator
from typing import Literal, NamedTuple

from aiokafka.coordinator.protocol import ConsumerProtocol

from adrwatch.streams.kafka import topics
from adrwatch.streams.kafka.backlog import Surveyor, surveyor
from adrwatch.streams.kafka.cluster import Cluster
from adrwatch.streams.kafka.dead_letters import waiting_letters
from adrwatch.streams.kafka.secret_check import MISMATCH, deployment_fingerprint


class Finding(NamedTuple):
    """Only a `fail` keeps posts from flowing or puts them at risk."""

    level: Literal["ok", "warn", "fail"]
    subject: str
    words: str


async def check_kafka(cluster: Cluster, fingerprint: str) -> AsyncIterator[Finding]:
    async with surveyor(cluster) as survey:
        brokers = len((await survey.admin.describe_cluster())["brokers"])
        yield Finding("ok", "broker", f"{cluster.broker} answers; brokers: {brokers}.")
        if missing := await topics.missing_topics(cluster, survey.admin):
            names = ", ".join(map(cluster.topic, missing))
            yield Finding("fail", "topics", f"Missing: {names}. Check --topic-prefix; a worker creates them.")
            return
        described = await topics.describe(cluster, survey.admin, topics.TOPICS)
        faults = [fault for name, topic in described.items() for fault in _faults(cluster, name, topic, brokers)]
        for fault in faults:
            yield Finding("warn", "topics", fault)
        if not faults:
            yield Finding("ok", "topics", f"All there; partitions: {len(described[topics.RAW].partitions)}.")
        yield await _workers(survey)
        for name, backlog in (await survey.backlogs()).items():
            words = f"{cluster.topic(name)}: {backlog.size:,} waiting."
            if (used := await survey.retention_used(backlog)) >= 0.5:
                yield Finding("fail", "lag", f"{words} The oldest has used {used:.0%} of its retention: add workers.")
            else:
                yield Finding("ok", "lag", words)
    if letters := sum([1 async for _ in waiting_letters(cluster)]):
        yield Finding("warn", "dead letters", f"{letters:,} waiting. `adrwatch dead-letters` explains them.")
    else:
        yield Finding("ok", "dead letters", "None waiting.")
    if await deployment_fingerprint(cluster) in (None, fingerprint):
        yield Finding("ok", "secret", "A worker may start with it.")
    else:
        yield Finding("fail", "secret", MISMATCH)


def _faults(cluster: Cluster, name: str, topic: topics.Topic, brokers: int) -> Iterator[str]:
    title = cluster.topic(name)
    if topic.replicas < (wanted := cluster.replicas_on(brokers)):
        yield f"{title} has {topic.replicas} of {wanted} replicas: add more with kafka-reassign-partitions."
    if name != topics.SECRET_CHECK and topic.config["retention.ms"] == "-1":
        yield f"{title} keeps deleted posts for ever: set its retention.ms."
    if name == topics.RAW and topic.config["message.timestamp.type"] != "LogAppendTime":
        yield f"{title} may drop posts that are stamped with old dates: set message.timestamp.type=LogAppendTime."


async def _workers(survey: Surveyor) -> Finding:
    members = await survey.members(survey.cluster.prefix)
    read = {
        topic
        for member in members
        if member["member_metadata"]  # empty during a rebalance
        for topic in ConsumerProtocol.METADATA.decode(member["member_metadata"]).subscription
    }
    if members and not read:
        return Finding("warn", "workers", f"{len(members)} are rebalancing. Ask again in a moment.")
    if idle := [stage for stage, topic in topics.INPUTS.items() if survey.cluster.topic(topic) not in read]:
        return Finding("fail", "workers", f"None runs {', '.join(idle)}: start `adrwatch worker`.")
    return Finding("ok", "workers", f"{len(members)} running, with every stage among them.")
