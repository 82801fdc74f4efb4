"""Topics, offsets and groups, as the brokers describe them."""

import time
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple, Self

from kafka import KafkaAdminClient, TopicPartition, errors
from kafka.protocol.admin import DeleteGroupsRequest, DescribeGroupsRequest
from kafka.protocol.consumer import IsolationLevel, OffsetSpec

from streamlin.errors import UserError
from streamlin.settings import Settings
from streamlin.transport.clients.assignor import shards_of, topics_of
from streamlin.transport.clients.connection import REQUEST_SECONDS, Partition, client_config, probe
from streamlin.transport.clients.topic_config import TopicConfig, read_config
from streamlin.transport.clients.topic_creation import TopicCreator
from streamlin.transport.failures import TransportError, check_answer, translated
from streamlin.transport.patches.fixes.stale_coordinators import forget_coordinators
from streamlin.transport.patches.requests import ask, describe
from streamlin.transport.waits import Wait

_UNKNOWN_TOPIC = errors.UnknownTopicOrPartitionError.errno
# Brokers before Kafka 3.0 cannot describe a transaction.
_NOT_DESCRIBED = (
    errors.TransactionalIdNotFoundError,
    errors.UnsupportedVersionError,
    errors.IncompatibleBrokerVersion,
)
_NO_IDS = ("", "None")  # release 0.2.0 stored the second


class Topic(NamedTuple):
    id: str  # changes when the topic is deleted and made again; empty if the brokers keep no ids
    partitions: int

    def matches(self, stored_id: str) -> bool:
        """Whether this may be the topic that had that id. Without both ids, nothing says no."""
        return self.id == stored_id or self.id in _NO_IDS or stored_id in _NO_IDS


class Member(NamedTuple):
    """A member of a consumer group."""

    id: str
    host: str
    topics: list[str]
    shards: list[int]  # none during a rebalance, or if the member is not streamlin


class Cluster:
    """Asks the brokers about topics and groups, and changes them. Any thread may use it."""

    def __init__(self, settings: Settings) -> None:
        probe(settings)
        with translated("connecting"):
            # Beyond its limit the client fails a request rather than queue it.
            self._admin = KafkaAdminClient(
                **client_config(settings), max_in_flight_requests_per_connection=100_000
            )
        self._creator = TopicCreator(self._admin, settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._admin.close()

    def topics(self, names: Iterable[str]) -> dict[str, Topic]:
        """Returns those that exist. Asking creates none."""
        return {
            topic.name: Topic(str(topic.topic_id or ""), len(topic.partitions))
            for topic in self._describe(names)
        }

    def replicas(self, name: str) -> int:
        """How many copies the topic's least copied partition has."""
        partitions = [part for topic in self._describe([name]) for part in topic.partitions]
        return min((len(partition.replica_nodes) for partition in partitions), default=0)

    def broker_count(self) -> int:
        """Counts the brokers that are up."""
        with translated("listing the brokers"):
            return len(describe(self._admin, []).brokers)

    def ensure_topic(
        self, name: str, partitions: int, config: Mapping[str, str] | None = None
    ) -> Topic:
        """Creates it if it is missing."""
        if topic := self.topics([name]).get(name):
            return topic
        is_ours = self._creator.create(name, partitions, config or {})
        return self._await_partitions(name, partitions if is_ours else 1)

    def grow_topic(self, name: str, partitions: int) -> None:
        if self.topics([name])[name].partitions < partitions:
            forget_coordinators(self._admin)
            with translated(f"adding partitions to {name}"):
                answer = self._admin.create_partitions({name: partitions}, raise_errors=False)
                check_answer(answer.results[0].error_code, answer.results[0].error_message)
            self._await_partitions(name, partitions)

    def delete_topics(self, names: Collection[str]) -> None:
        """Returns once they are gone. Any that is missing already is passed over."""
        for name in self.topics(names):
            forget_coordinators(self._admin)
            with translated(f"deleting topic {name}"):
                [answer] = self._admin.delete_topics([name], raise_errors=False)["topics"]
                check_answer(answer["error_code"], answer.get("error_message"))
        _await("waiting for the deleted topics to go", lambda: not self.topics(names))

    def topic_config(self, name: str) -> TopicConfig:
        return read_config(self._admin, name)

    def first_offsets(self, partitions: Iterable[Partition]) -> dict[Partition, int]:
        return self._offsets(partitions, OffsetSpec.EARLIEST, IsolationLevel.READ_UNCOMMITTED)

    def end_offsets(
        self, partitions: Iterable[Partition], committed: bool = False
    ) -> dict[Partition, int]:
        """The high watermarks, or with `committed`, where the first open transactions begin."""
        level = IsolationLevel.READ_COMMITTED if committed else IsolationLevel.READ_UNCOMMITTED
        return self._offsets(partitions, OffsetSpec.LATEST, level)

    def offsets_at(self, partitions: Collection[Partition], time: int) -> dict[Partition, int]:
        """The first committed record of each at or after `time`, in milliseconds, or its end."""
        ends = self.end_offsets(partitions, committed=True)
        found = self._offsets(partitions, time, IsolationLevel.READ_COMMITTED)
        return {partition: ends[partition] if at < 0 else at for partition, at in found.items()}

    def with_open_transactions(self, partitions: Collection[Partition]) -> list[Partition]:
        ends = self.end_offsets(partitions)
        committed = self.end_offsets(partitions, committed=True)
        return [partition for partition in partitions if committed[partition] < ends[partition]]

    def was_committed(self, transactional_id: str) -> bool | None:
        """Its last transaction. None if that is still open, or its end is not known."""
        forget_coordinators(self._admin)
        with translated(f"describing {transactional_id}"):
            try:
                described = self._admin.describe_transactions([transactional_id])
            except _NOT_DESCRIBED:
                return None
        state = described[transactional_id].state.value
        if state in ("PrepareCommit", "PrepareAbort"):
            raise TransportError(f"the last transaction of {transactional_id} is still ending")
        return {"CompleteCommit": True, "CompleteAbort": False}.get(state)

    def delete_before(self, partition: Partition, offset: int) -> None:
        with translated(f"trimming {partition}"):
            self._admin.delete_records({TopicPartition(*partition): offset})

    def group_members(self, group: str) -> set[str]:
        return {member.id for member in self.group_assignments(group)}

    def group_assignments(self, group: str) -> list[Member]:
        forget_coordinators(self._admin)
        with translated(f"describing group {group}"):
            [described] = ask(self._admin, DescribeGroupsRequest(groups=[group]), group).groups
            if described.error_code != errors.GroupIdNotFoundError.errno:
                check_answer(described.error_code)
        return [
            Member(
                member.member_id,
                member.client_host.removeprefix("/"),
                topics_of(member.member_metadata),
                shards_of(member.member_assignment),
            )
            for member in described.members
        ]

    def delete_group(self, group: str) -> None:
        """A group that is missing already is passed over."""
        forget_coordinators(self._admin)
        with translated(f"deleting group {group}"):
            [result] = ask(self._admin, DeleteGroupsRequest(groups_names=[group]), group).results
            if result.error_code == errors.NonEmptyGroupError.errno:
                raise UserError(f"group {group} has members: stop every copy first")
            if result.error_code != errors.GroupIdNotFoundError.errno:
                check_answer(result.error_code)

    def group_offsets(self, group: str) -> dict[Partition, int]:
        forget_coordinators(self._admin)
        with translated(f"reading the offsets of group {group}"):
            found = self._admin.list_group_offsets(group)[group]
        return {Partition(*key): at.offset for key, at in found.items() if at.offset >= 0}

    def _offsets(
        self, partitions: Iterable[Partition], which: Any, level: Any
    ) -> dict[Partition, int]:
        asked = {TopicPartition(*partition): which for partition in partitions}
        if not asked:
            return {}
        with translated("listing offsets"):
            found = self._admin.list_partition_offsets(asked, level)
        return {Partition(*partition): at.offset for partition, at in found.items()}

    def _describe(self, names: Iterable[str]) -> list[Any]:
        with translated("listing topics"):
            described = describe(self._admin, list(names)).topics
        existing = [topic for topic in described if topic.error_code != _UNKNOWN_TOPIC]
        for topic in existing:
            with translated(f"describing topic {topic.name}"):
                check_answer(topic.error_code)
        return existing

    def _await_partitions(self, name: str, partitions: int) -> Topic:
        def find() -> Topic | None:
            topic = self.topics([name]).get(name)
            return topic if topic and topic.partitions >= partitions else None

        return _await(f"waiting for topic {name} to appear", find)


def _await[Found](doing: str, find: Callable[[], Found | None]) -> Found:
    with Wait(doing) as wait:
        while not (found := find()):
            if time.monotonic() > wait.began + REQUEST_SECONDS:
                raise TransportError(f"{doing}: it took over {REQUEST_SECONDS} s")
            time.sleep(0.05)
    return found
