"""Reaches the broker, or says why it cannot be reached."""

import asyncio
import ssl
import time
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any

from aiokafka import AIOKafkaConsumer, TopicPartition, errors
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.conn import collect_hosts, create_conn

from adrwatch.schemas.errors import UserError
from adrwatch.streams.kafka.cluster import Cluster
from adrwatch.streams.kafka.incoming import Incoming

PATIENCE = 10
"""Seconds of silence after which a broker counts as down."""

BROKER_ERRORS = (errors.KafkaError, OSError)
"""What aiokafka raises when the broker fails. A time-out is an OSError."""

READING = {"enable_auto_commit": False, "auto_offset_reset": "earliest", "isolation_level": "read_committed"}
"""With these options a consumer misses nothing, and sees nothing that was aborted."""

_REFUSED_LOGIN = (errors.SaslAuthenticationFailed, errors.UnsupportedSaslMechanismError, errors.IllegalSaslStateError)


class BrokerDownError(UserError):
    """The broker does not answer. Unlike other user errors, it may pass by itself."""


async def knock(cluster: Cluster) -> None:
    """Connect once. aiokafka's clients only log why they could not, and a wrong password is no outage."""
    options = cluster.client_options()
    for host, port, _ in collect_hosts(options.pop("bootstrap_servers")):
        try:
            connection = await create_conn(host, port, request_timeout_ms=PATIENCE * 1000, **options)
        except ssl.SSLCertVerificationError as error:
            raise UserError(
                f"Kafka at {host}:{port} has a certificate that is not trusted ({error.verify_message}): "
                "check the host name, and give its authority's certificate with --tls-ca."
            ) from None
        except _REFUSED_LOGIN:
            raise UserError(
                f"Kafka at {host}:{port} refused the login: "
                "check --sasl-mechanism, --sasl-username and ADRWATCH_SASL_PASSWORD."
            ) from None
        except BROKER_ERRORS as error:
            failure = error
        else:
            connection.close()
            return
    raise broker_down(cluster, failure)


def broker_down(cluster: Cluster, error: Exception) -> BrokerDownError:
    return BrokerDownError(
        f"Kafka at {cluster.broker} does not answer ({type(error).__name__}): "
        "start it (`make kafka` starts a local one), or check --broker and the TLS and SASL options."
    )


async def hang_up(closing: Coroutine[Any, Any, None], seconds: float = 1) -> None:
    """Close a client, but only wait so long: it may dwell on unconfirmed sends, or for 30 s on TLS's goodbye."""
    await asyncio.wait([asyncio.create_task(closing)], timeout=seconds)


@asynccontextmanager
async def explained(cluster: Cluster) -> AsyncIterator[None]:
    """Turn aiokafka's errors into one line for the user."""
    try:
        yield
    except errors.KafkaError as error:
        if isinstance(error, errors.BrokerResponseError) and not error.retriable:
            raise UserError(f"Kafka refused a request ({error}): check the account's rights.") from None
        raise broker_down(cluster, error) from None
    except (ConnectionError, TimeoutError) as error:
        raise broker_down(cluster, error) from None


@asynccontextmanager
async def admin_client(cluster: Cluster) -> AsyncIterator[AIOKafkaAdminClient]:
    await knock(cluster)
    admin = AIOKafkaAdminClient(**cluster.client_options(), request_timeout_ms=PATIENCE * 1000)
    try:
        async with explained(cluster):
            await admin.start()
            yield admin
    finally:
        await hang_up(admin.close())


@asynccontextmanager
async def reader(cluster: Cluster, group: str | None = None) -> AsyncIterator[AIOKafkaConsumer]:
    """A consumer that joins no group and commits nothing by itself: its caller assigns the partitions."""
    consumer = AIOKafkaConsumer(
        **cluster.client_options(), **READING, group_id=group, request_timeout_ms=PATIENCE * 1000, fetch_max_wait_ms=50
    )
    try:
        async with explained(cluster):
            await consumer.start()
            yield consumer
    finally:
        await hang_up(consumer.stop())


async def unread(consumer: AIOKafkaConsumer, *partitions: TopicPartition) -> AsyncIterator[list[Incoming]]:
    """The messages that the partitions hold now, from the group's committed offsets or else from the start."""
    consumer.assign(partitions)
    for partition, end in (await consumer.end_offsets(partitions)).items():
        deadline = time.monotonic() + PATIENCE
        while await asyncio.wait_for(consumer.position(partition), PATIENCE) < end:
            if fetched := await consumer.getmany(partition, timeout_ms=500):
                yield [message for message in fetched[partition] if message.offset < end]
                deadline = time.monotonic() + PATIENCE
            elif time.monotonic() > deadline:
                raise TimeoutError
