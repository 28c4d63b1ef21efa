"""Refusing requests that would put something in a log, or in a query, that does not belong there."""

from functools import lru_cache
from typing import NamedTuple

from google.protobuf.message import DecodeError

from bezial.v1 import audit_pb2, common_pb2, log_pb2
from bezial_server.core import errors, limits, names
from bezial_server.core.entry import MEMBERSHIP_ACTIONS
from bezial_server.core.errors import Failure

_DETAILS_BYTES = limits.MIB
_CONTENT_BYTES = limits.KIB
_REQUEST_ID_LENGTH = 256  # the gateway may add to a caller's id
_ACTIONS = frozenset(common_pb2.Action.values()) - {common_pb2.ACTION_UNSPECIFIED}
_OUTCOMES = frozenset(common_pb2.Outcome.values()) - {common_pb2.OUTCOME_UNSPECIFIED}
_ROLES = frozenset(common_pb2.Role.values())


class Proposal(NamedTuple):
    """A well-formed AppendItem, with the fields that are read often taken out of it once."""

    item: audit_pb2.AppendItem
    details: log_pb2.Details
    space: str
    actor: str
    request_id: str
    path: str
    heads: list[tuple[str, bytes]]
    size: int


def require(holds: object, message: str) -> None:
    if not holds:
        raise Failure(errors.INVALID_ARGUMENT, message)


@lru_cache(maxsize=4096)
def check_name(what: str, name: str) -> str:
    """A space's or an actor's id. The service's own log has a name that no user can take."""
    return name if name == names.SERVICE_LOG else names.check_id(what, name)


@lru_cache(maxsize=4096)
def check_path(path: str) -> str:
    require(names.normal_path(path) == path, "A path must be in Unicode form NFC.")
    return path


def check_bound(what: str, text: str) -> str:
    """Text that is only compared with stored names, such as a prefix."""
    limits.check_size(what, len(text.encode()), limits.PATH_BYTES)
    require("\0" not in text, f"The {what} has a NUL character.")
    return text


def check_counts(*numbers: int) -> None:
    require(min(numbers) >= 0, "A sequence, version or size cannot be negative.")


def proposals(request: audit_pb2.AppendRequest) -> list[Proposal]:
    checked: list[Proposal] = []
    try:
        for item in request.items:
            checked.append(_proposal(item))
    except DecodeError:
        raise Failure(
            errors.INVALID_ARGUMENT, f"Item {len(checked)}: its details or content cannot be parsed."
        ) from None
    except Failure as failure:
        raise Failure(failure.reason, f"Item {len(checked)}: {failure.message}") from None
    return checked


def _proposal(item: audit_pb2.AppendItem) -> Proposal:
    stored_details, inserted_size = item.details, len(item.inserted)
    limits.check_size("details part", len(stored_details), _DETAILS_BYTES)
    details = log_pb2.Details.FromString(stored_details)
    request_id, path = details.request_id, details.path
    require(stored_details, "An entry needs details.")
    require(item.action in _ACTIONS and item.outcome in _OUTCOMES, "An entry needs an action and an outcome.")
    require(0 <= item.losses < 2**31 - 1, "The count of losses is out of range.")
    require(
        len(request_id) <= _REQUEST_ID_LENGTH and "\0" not in request_id,
        "The request id is too long, or has a NUL character.",
    )
    if details.version:
        _check_version(item, details, inserted_size)
    else:
        require(not item.content and not inserted_size, "Only an entry that makes a version has content.")
    if item.action in MEMBERSHIP_ACTIONS and item.outcome == common_pb2.OUTCOME_ALLOWED:
        _check_membership(item, details)
    return Proposal(
        item,
        details,
        check_name("space", item.space),
        check_name("principal", item.actor),
        request_id,
        path and check_path(path),
        [(check_path(head.path), head.details_digest) for head in item.heads],
        len(stored_details) + inserted_size,
    )


def _check_version(item: audit_pb2.AppendItem, details: log_pb2.Details, inserted_size: int) -> None:
    stored_content = item.content
    require(item.outcome == common_pb2.OUTCOME_ALLOWED, "Only an allowed entry makes a version.")
    require(details.path and stored_content, "A version needs a path and content.")
    limits.check_size("content part", len(stored_content), _CONTENT_BYTES)
    content = log_pb2.Content.FromString(stored_content)
    prefix, suffix, size = content.keep_prefix, content.keep_suffix, content.size
    limits.check_size("document", size, limits.DOCUMENT_BYTES)
    require(
        prefix >= 0 and suffix >= 0 and prefix + inserted_size + suffix == size,
        "The patch does not add up to the version's size.",
    )


def _check_membership(item: audit_pb2.AppendItem, details: log_pb2.Details) -> None:
    names.check_id("space", item.space)
    names.check_id("member", details.member)
    require(details.role in _ROLES, "The role is unknown.")
    require(not details.version, "A membership entry makes no version.")
