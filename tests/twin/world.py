"""One space, called through the generated stubs, so that no client tidies an answer."""

from dataclasses import dataclass
from datetime import UTC, datetime

import grpc
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from google.rpc import error_details_pb2, status_pb2

from bezial.v1 import audit_pb2, audit_pb2_grpc, memory_pb2, memory_pb2_grpc
from bezial_server.core.entry import Entry
from tests.support.deployment import channel

RPCS = memory_pb2.DESCRIPTOR.services_by_name["MemoryService"].methods_by_name
_SECONDS = 180


@dataclass(frozen=True)
class Refusal:
    code: str
    reason: str
    message: str
    metadata: dict


class Server:
    def __init__(self, deployment):
        self._deployment = deployment
        self._channels = [channel(deployment.address), channel(deployment.address_of("audit"))]
        self._memory = memory_pb2_grpc.MemoryServiceStub(self._channels[0])
        self._audit = audit_pb2_grpc.AuditServiceStub(self._channels[1])
        self._tokens = {}

    def send(self, principal, rpc, request):
        if principal not in self._tokens:
            self._tokens[principal] = self._deployment.token(principal)
        return getattr(self._memory, rpc)(
            request, metadata=_bearer(self._tokens[principal]), timeout=_SECONDS
        )

    def log(self, space):
        """Every entry, hidden or not."""
        request = audit_pb2.ListEntriesRequest(space=space, limit=10_000)
        reply = self._audit.ListEntries(request, metadata=_bearer(self._deployment.credential))
        return [Entry.parse(stored) for stored in reply.entries]

    def close(self):
        for each in self._channels:
            each.close()


class World:
    def __init__(self, server, space):
        self.server = server
        self.space = space
        self.moments = []  # the time after each round of the history

    def end_round(self):
        self.moments.append(datetime.now(UTC))

    def request(self, rpc, fields):
        kind = GetMessageClass(RPCS[rpc].input_type)
        if "space" in kind.DESCRIPTOR.fields_by_name:
            fields = fields | {"space": fields.get("space", "{}").format(self.space)}
        return kind(**fields)

    def call(self, principal, rpc, /, **fields):
        """The reply, or a `Refusal`."""
        try:
            return self.server.send(principal, rpc, self.request(rpc, fields))
        except grpc.RpcError as error:
            return _refusal(error)

    def must(self, principal, rpc, /, **fields):
        reply = self.call(principal, rpc, **fields)
        assert isinstance(reply, Message), f"{principal}'s {rpc} {fields} failed: {reply}"
        return reply

    def stream(self, principal, rpc, is_last, /, **fields):
        """The messages up to the last that is wanted, then the `Refusal` if one ends the stream."""
        messages = []
        call = self.server.send(principal, rpc, self.request(rpc, fields))
        try:
            for message in call:
                messages.append(message)
                if is_last(message):
                    break
        except grpc.RpcError as error:
            messages.append(_refusal(error))
        call.cancel()
        return messages

    def log(self):
        return self.server.log(self.space)


def _bearer(token):
    return (("authorization", f"Bearer {token}"),)


def _refusal(error):
    status = dict(error.trailing_metadata() or ()).get("grpc-status-details-bin", b"")
    info = error_details_pb2.ErrorInfo()
    for detail in status_pb2.Status.FromString(status).details:
        detail.Unpack(info)
    # Two servers that fail alike would otherwise pass.
    if info.reason in ("", "INTERNAL", "UNAVAILABLE", "GRAPH_BEHIND", "DATA_LOSS", "UNAUTHENTICATED"):
        raise error
    return Refusal(error.code().name, info.reason, error.details(), dict(info.metadata))
