"""Where Kafka is, how to log in to it, and what a deployment's topics are called."""

import re
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from adrwatch.schemas.errors import UserError

_ADDRESS = re.compile(r"(\[[0-9a-fA-F:]+\]|[\w.-]+)(:(?P<port>\d+))?", re.ASCII)
_PREFIX = re.compile(r"[\w.-]{1,200}", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class Cluster:
    """One deployment's Kafka settings. The prefix names its topics, and its workers' consumer group."""

    broker: str = "127.0.0.1:9092"
    prefix: str = "adrwatch"

    # For topics that do not exist yet.
    partitions: int = 6
    replication: int | None = None
    retention_days: float = 7

    tls: bool = False
    tls_ca: Path | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    sasl_mechanism: str = "PLAIN"
    sasl_username: str | None = None
    sasl_password: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        matches = [_ADDRESS.fullmatch(address) for address in self.addresses]
        if not all(match and int(match["port"] or 0) < 2**16 for match in matches):
            raise UserError("--broker takes HOST:PORT, or several with commas between, such as 127.0.0.1:9092.")
        if not _PREFIX.fullmatch(self.prefix):
            raise UserError("--topic-prefix takes up to 200 letters, digits, dots, hyphens and underscores.")
        if bool(self.sasl_username) != bool(self.sasl_password):
            raise UserError("SASL needs both --sasl-username and ADRWATCH_SASL_PASSWORD.")

    @property
    def addresses(self) -> list[str]:
        return [address.strip() for address in self.broker.split(",")]

    @property
    def signals_group(self) -> str:
        return f"{self.prefix}.signals"

    def replicas_on(self, brokers: int) -> int:
        return self.replication or min(3, brokers)

    def topic(self, name: str) -> str:
        return f"{self.prefix}.{name}"

    def client_options(self) -> dict[str, Any]:
        """The arguments with which any aiokafka client reaches this cluster."""
        return {
            "bootstrap_servers": self.addresses,
            "client_id": "adrwatch",
            "security_protocol": ("SASL_" if self.sasl_username else "") + ("SSL" if self.tls else "PLAINTEXT"),
            "ssl_context": self._ssl_context() if self.tls else None,
            "sasl_mechanism": self.sasl_mechanism,
            "sasl_plain_username": self.sasl_username,
            "sasl_plain_password": self.sasl_password,
        }

    def _ssl_context(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cafile=self.tls_ca)
            if self.tls_cert:
                context.load_cert_chain(self.tls_cert, self.tls_key, password="")
        except OSError as error:
            raise UserError(f"--tls-ca, --tls-cert and --tls-key take unencrypted PEM files ({error}).") from None
        return context
