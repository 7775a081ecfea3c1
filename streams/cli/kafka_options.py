"""Options of the commands that talk to Kafka."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from adrwatch.streams.cli.groups import option_group
from adrwatch.streams.kafka.cluster import Cluster
from adrwatch.streams.logs import silence_libraries

MetricsHost = Annotated[
    str, typer.Option(envvar="ADRWATCH_METRICS_HOST", metavar="HOST", help="Where /metrics and /health listen.")
]
MetricsPort = Annotated[
    int | None,
    typer.Option(
        envvar="ADRWATCH_METRICS_PORT",
        metavar="PORT",
        min=0,
        max=65535,
        help="Their port. By default, the first free one from 9464.",
    ),
]


class Mechanism(StrEnum):
    PLAIN = "PLAIN"
    SCRAM_SHA_256 = "SCRAM-SHA-256"
    SCRAM_SHA_512 = "SCRAM-SHA-512"


def _option(variable: str, metavar: str | None, words: str, **options: Any) -> Any:
    return typer.Option(envvar=f"ADRWATCH_{variable}", metavar=metavar, help=words, **options)


def _cluster(
    *,
    broker: Annotated[
        str, _option("BROKER", "HOST:PORT", "Kafka's address, or several with commas between.")
    ] = Cluster.broker,
    topic_prefix: Annotated[
        str, _option("TOPIC_PREFIX", "NAME", "Names the topics and the workers' consumer group.")
    ] = Cluster.prefix,
    partitions: Annotated[
        int, _option("PARTITIONS", "N", "Of new topics: the most workers that can share a stage.", min=1)
    ] = Cluster.partitions,
    replication: Annotated[
        int | None, _option("REPLICATION", "N", "Of new topics. By default 3, or as many as there are brokers.", min=1)
    ] = None,
    topic_retention_days: Annotated[
        float, _option("TOPIC_RETENTION_DAYS", "DAYS", "How long new topics keep a message.", min=0.01, max=36500)
    ] = Cluster.retention_days,
    tls: Annotated[
        bool | None, _option("TLS", None, "Encrypt. On by default if any other TLS option or a login is given.")
    ] = None,
    tls_ca: Annotated[Path | None, _option("TLS_CA", "PEM", "The authority to trust, if not a public one.")] = None,
    tls_cert: Annotated[Path | None, _option("TLS_CERT", "PEM", "A client certificate.")] = None,
    tls_key: Annotated[Path | None, _option("TLS_KEY", "PEM", "Its key, if in a file of its own.")] = None,
    sasl_mechanism: Annotated[
        Mechanism, _option("SASL_MECHANISM", None, "How to log in.", case_sensitive=False)
    ] = Mechanism.PLAIN,
    sasl_username: Annotated[str | None, _option("SASL_USERNAME", "NAME", "Log in with SASL.")] = None,
    sasl_password: Annotated[
        str | None, _option("SASL_PASSWORD", "TEXT", "Prefer ADRWATCH_SASL_PASSWORD: other users can see flags.")
    ] = None,
) -> Cluster:
    silence_libraries()
    return Cluster(
        broker=broker,
        prefix=topic_prefix,
        partitions=partitions,
        replication=replication,
        retention_days=topic_retention_days,
        tls=bool(tls_ca or tls_cert or tls_key or sasl_username) if tls is None else tls,
        tls_ca=tls_ca,
        tls_cert=tls_cert,
        tls_key=tls_key,
        sasl_mechanism=sasl_mechanism.value,
        sasl_username=sasl_username,
        sasl_password=sasl_password,
    )


with_cluster = option_group("cluster", _cluster)
