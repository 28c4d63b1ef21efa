"""The log, and checking the stores against it."""

from datetime import datetime

from bezial._binding import Operations, Pages, listing, operation
from bezial._decoding import decode
from bezial._encoding import build
from bezial._enums import Outcome
from bezial._results import AuditEntry, Checkpoint, Repair, Verification
from bezial.v1 import memory_pb2 as pb


class LogOperations(Operations):
    @listing
    def audit(
        self,
        space: str,
        path: str | None = None,
        *,
        principal: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        outcome: Outcome | str | None = None,
        newest_first: bool = False,
        omit_diffs: bool = False,
    ) -> Pages[AuditEntry]:
        """The log entries that the caller may see, oldest first by default."""
        request = build(
            pb.AuditRequest,
            space=space,
            path=path,
            principal=principal,
            since=since,
            until=until,
            outcome=outcome,
            newest_first=newest_first,
            omit_diffs=omit_diffs,
        )
        return Pages("Audit", request, "entries", AuditEntry)

    @operation
    async def checkpoint(
        self, space: str, *, sequence: int | None = None, old_size: int | None = None
    ) -> Checkpoint:
        """A signed checkpoint, with proofs that the log holds `sequence` and extends `old_size`."""
        request = build(pb.GetCheckpointRequest, space=space, sequence=sequence, old_size=old_size)
        return decode(Checkpoint, await self._session.call("GetCheckpoint", request))

    @operation
    async def verify(self, space: str, checkpoint: str | None = None) -> Verification:
        """Checks log, storage and graph, and that the log extends a checkpoint saved earlier."""
        request = build(pb.VerifyRequest, space=space, checkpoint=checkpoint)
        return decode(Verification, await self._session.call("Verify", request))

    @operation
    async def repair(self, space: str) -> Repair:
        """Replays the versions that storage lacks. This client's token must be the service credential."""
        return decode(Repair, await self._session.call("Repair", build(pb.RepairRequest, space=space)))
