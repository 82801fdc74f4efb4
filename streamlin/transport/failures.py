"""What can go wrong with Kafka, in terms that the rest of streamlin acts on."""

from collections.abc import Iterator
from contextlib import contextmanager

from kafka import errors

from streamlin.errors import UserError


class TransportError(UserError):
    """Something that a later attempt may get past. The daemon retries; a command ends."""


class OutOfRangeError(TransportError):
    """Records were asked for that the partition does not hold."""


class AccessError(UserError):
    """The brokers and this client do not accept each other. Trying again cannot help."""


@contextmanager
def translated(doing: str) -> Iterator[None]:
    """For calls into the client, and nothing else."""
    try:
        yield
    except errors.OffsetOutOfRangeError as error:
        raise OutOfRangeError(f"{doing}: the records are gone ({error})") from error
    except errors.AuthorizationError as error:
        raise AccessError(f"{doing}: {error}; grant the ACLs in docs/guarantees.md") from error
    except errors.CoordinatorNotAvailableError as error:
        why = "no broker coordinates it yet, as on a new cluster or just after a broker's loss"
        raise TransportError(f"{doing}: {why}") from error
    except UserError:
        raise
    except Exception as error:
        # The client also raises plain errors, as when a connection closes under a request.
        said = error if isinstance(error, errors.KafkaError) else repr(error)
        raise TransportError(f"{doing}: {said}") from error
