"""How every client reaches the brokers, and why it cannot."""

from typing import Any, NamedTuple

from kafka import errors

from streamlin.errors import SettingsError
from streamlin.settings import KafkaSettings, Settings
from streamlin.transport.failures import AccessError, TransportError
from streamlin.transport.patches.fixes.created_topics import never_create_topics
from streamlin.transport.patches.fixes.lost_brokers import fall_back_on_bootstrap_servers
from streamlin.transport.patches.fixes.racing_decoders import build_decoders_in_turn
from streamlin.transport.patches.fixes.throttles import wait_out_throttles
from streamlin.transport.patches.sockets import Selector, connect_once
from streamlin.transport.sign_in.config import sign_in_config
from streamlin.transport.waits import Wait

REQUEST_SECONDS = 15
_PASSWORD = "the user name or password: check kafka.username, password and sasl_mechanism"
_CREDENTIALS = {
    "OAUTHBEARER": "the token: check kafka.oauth_scope, oauth_audience and oauth_extensions",
    "AWS_MSK_IAM": "the AWS credentials: check their policy, and kafka.aws_region",
}

never_create_topics()
fall_back_on_bootstrap_servers()
wait_out_throttles()
build_decoders_in_turn()


class Partition(NamedTuple):
    topic: str
    partition: int

    def __str__(self) -> str:
        return f"{self.topic}[{self.partition}]"


def client_config(settings: Settings) -> dict[str, Any]:
    """The options that all of the library's clients share. It may have to fetch a token."""
    config: dict[str, Any] = {
        "bootstrap_servers": settings.brokers,
        "client_id": settings.name,
        "security_protocol": settings.kafka.security_protocol,
        "request_timeout_ms": REQUEST_SECONDS * 1000,
        "bootstrap_timeout_ms": 10_000,
        "reconnect_backoff_max_ms": 1000,
        "receive_message_max_bytes": 2**30,
        "selector": Selector,
    }
    return config | sign_in_config(settings)


def probe(settings: Settings) -> None:
    """Returns if some bootstrap server lets this client in."""
    config, problems = client_config(settings), []
    for server in settings.brokers:
        try:
            with Wait(f"connecting to {server}"):
                connect_once(config | {"bootstrap_servers": [server]})
        except (errors.KafkaError, OSError) as error:
            problems.append(_diagnosis(server, error, settings.kafka))
        except ValueError:
            raise SettingsError(f"brokers: {server} is not HOST:PORT") from None
        else:
            return
    raise next((problem for problem in problems if isinstance(problem, AccessError)), problems[0])


def _diagnosis(server: str, error: Exception, kafka: KafkaSettings) -> Exception:
    said = str(error).removeprefix("KafkaConnectionError: ")
    if isinstance(error, errors.SaslAuthenticationFailedError):
        refused = _CREDENTIALS.get(kafka.sasl_mechanism, _PASSWORD)
        return AccessError(f"{server} refused {refused} ({said})")
    if isinstance(error, errors.UnsupportedSaslMechanismError | errors.IllegalSaslStateError):
        return AccessError(
            f"{server} does not offer SASL {kafka.sasl_mechanism}: check kafka.sasl_mechanism "
            f"and kafka.security_protocol ({said})"
        )
    if "CERTIFICATE_VERIFY_FAILED" in said:
        return AccessError(
            f"the certificate of {server} is not trusted: check kafka.ca_file, and that the "
            f"certificate names this host ({said})"
        )
    if "ALERT" in said and ("CERTIFICATE" in said or "UNKNOWN_CA" in said):
        return AccessError(
            f"{server} refused the client's certificate: check kafka.cert_file and "
            f"kafka.key_file ({said})"
        )
    if "ECONNREFUSED" in said or "refused" in said:
        return TransportError(f"no broker answers at {server}")
    return TransportError(
        f"cannot talk to {server} ({said}); if it is up, check that it speaks "
        f"kafka.security_protocol {kafka.security_protocol}"
    )
