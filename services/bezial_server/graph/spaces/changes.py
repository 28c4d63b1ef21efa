"""Checks on the changes that Apply is given."""

from collections.abc import Sequence

from google.protobuf.message import DecodeError

from bezial._merkle import leaf_hash
from bezial.v1 import graph_pb2, log_pb2
from bezial_server.core import errors
from bezial_server.core.entry import erases
from bezial_server.core.errors import Failure
from bezial_server.graph.store.manifest import Erasures, Generation


def check_changes(request: graph_pb2.ApplyRequest, erasures: Erasures) -> None:
    for sequence, change in enumerate(request.changes, request.after.position.sequence + 1):
        try:
            envelope = log_pb2.Envelope.FromString(change.envelope)
        except DecodeError:
            raise Failure(errors.INVALID_ARGUMENT, "A change's envelope cannot be read.") from None
        if envelope.space != request.space:
            raise Failure(errors.INVALID_ARGUMENT, "A change is from another space's log.")
        if envelope.sequence != sequence:
            raise cursor_moved()
        if erases(envelope) and sequence > request.erasure:
            raise erasure_differs(erasures)


def is_another_log(
    serving: Generation, reached: Generation, changes: Sequence[graph_pb2.Change], *, at_tip: bool
) -> bool:
    """Whether the changes that led a rebuild to `reached` show that the graph in use followed another log."""
    beyond = reached.sequence - serving.sequence
    if 0 <= beyond < len(changes):
        return leaf_hash(changes[-1 - beyond].envelope).hex() != serving.leaf_hash
    return beyond < 0 and at_tip


def cursor_moved() -> Failure:
    return Failure(errors.CURSOR_MOVED, "The changes do not start at the graph's cursor.")


def erasure_differs(erasures: Erasures) -> Failure:
    message = "The changes and the graph are not from after the same erasure."
    return Failure(errors.ERASURE_DIFFERS, message, begun=erasures.begun, finished=erasures.finished)


def has_more_to_read(request: graph_pb2.ApplyRequest, after: graph_pb2.Cursors) -> bool:
    """Whether the request was for the generation in use, and has left that short of the log's end."""
    sent_up_to = request.after.position.sequence + len(request.changes)
    is_short = not request.reaches_tip or after.serving.position.sequence < sent_up_to
    return after.serving.generation == request.after.generation and is_short
