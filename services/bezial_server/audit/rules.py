"""The rules of Append: which items commit, and as which entries."""

from collections.abc import Mapping, Sequence

from bezial.v1 import log_pb2
from bezial_server.audit.rows import Row, index_columns
from bezial_server.audit.state import UNBOUNDED, Found, RequestKey, State, Wanted
from bezial_server.audit.validation import Proposal
from bezial_server.core import errors
from bezial_server.core.entry import ENTRY_FORMAT, digest, leaf_hash
from bezial_server.core.errors import Failure

# A new row, the earlier entry with the same request id, or None if a condition did not hold.
Verdict = Row | log_pb2.StoredEntry | None

_NO_HEAD = (0, b"")


def documents_of(proposals: Sequence[Proposal]) -> set[tuple[str, str]]:
    """The spaces and paths whose heads the verdicts depend on."""
    documents = {(each.space, path) for each in proposals for path, _ in each.heads}
    documents.update((each.space, each.path) for each in proposals if each.path)
    return documents


def wanted_by(proposals: Sequence[Proposal]) -> Wanted:
    return Wanted(
        spaces=list({each.space for each in proposals}),
        versions=[(space, path, UNBOUNDED, 0) for space, path in documents_of(proposals)],
        requests=[(each.space, each.actor, each.request_id) for each in proposals if each.request_id],
        with_peaks=True,
    )


def ends_in(state: State, wanted: Wanted) -> dict[str, "LogEnd"]:
    ends = {space: LogEnd(space, state) for space in wanted.spaces}
    for key in wanted.versions:
        space, path, head = key[0], key[1], state.versions.get(key)
        ends[space].heads[path] = (
            (head.version, head.parsed_envelope(space).details_digest) if head else _NO_HEAD
        )
    return ends


def judge(
    proposals: Sequence[Proposal],
    ends: Mapping[str, "LogEnd"],
    earlier_requests: Mapping[RequestKey, Found],
    now_micros: int,
) -> list[Verdict]:
    """Judges each proposal against the log as the earlier ones leave it, and moves the ends on."""
    added: dict[RequestKey, Row] = {}
    verdicts: list[Verdict] = []
    for proposal in proposals:
        log = ends[proposal.space]
        request = (proposal.space, proposal.actor, proposal.request_id)
        if earlier := added.get(request) or earlier_requests.get(request):
            verdicts.append(
                log_pb2.StoredEntry(
                    envelope=earlier.envelope, details=earlier.details, content=earlier.content
                )
            )
        elif log.meets_conditions(proposal):
            row = log.add(proposal, now_micros)
            verdicts.append(row)
            if proposal.request_id:
                added[request] = row
        else:
            verdicts.append(None)
    return verdicts


class LogEnd:
    """What is known of one log while `last` is the envelope of its last entry."""

    def __init__(self, space: str, state: State) -> None:
        tip = state.tip(space)
        self.last = state.last(space)
        self._time = tip.parsed_envelope(space).time_micros if tip else 0
        self._tree = state.tree(space)
        self._membership_digest = state.membership_digest(space)
        self.heads: dict[str, tuple[int, bytes]] = {}  # version and details digest, by path

    def meets_conditions(self, proposal: Proposal) -> bool:
        return proposal.item.membership_digest == self._membership_digest and all(
            self.heads[path][1] == expected for path, expected in proposal.heads
        )

    def add(self, proposal: Proposal, now_micros: int) -> Row:
        self._time = max(self._time, now_micros)
        item = proposal.item
        details, content = item.details, item.content
        details_digest = digest(details)
        if version := proposal.details.version:
            self._advance(proposal.path, version, details_digest)
        envelope = log_pb2.Envelope(
            format=ENTRY_FORMAT,
            space=proposal.space,
            sequence=self._tree.size + 1,
            actor=proposal.actor,
            action=item.action,
            time_micros=self._time,
            outcome=item.outcome,
            details_digest=details_digest,
            content_digest=digest(content),
        )
        leaf = self.last = envelope.SerializeToString()
        tree = b"".join(self._tree.add(leaf_hash(leaf)))
        row = Row(*index_columns(envelope, proposal.details), tree, leaf, details, content, item.inserted)
        if row.membership:
            self._membership_digest = details_digest
        return row

    def _advance(self, path: str, version: int, details_digest: bytes) -> None:
        due = self.heads[path][0] + 1
        if version != due:
            raise Failure(errors.INVALID_ARGUMENT, f"An item makes version {version} where {due} is next.")
        self.heads[path] = (version, details_digest)
