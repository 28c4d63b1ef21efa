"""Bezial's main job with nothing but the generated gRPC stubs, as a client in any language would do it.

python examples/stubs.py 127.0.0.1:7411 "$(bezial token ana)" "$(bezial token ben)"
"""

import sys
import uuid

import grpc
from google.rpc.error_details_pb2 import ErrorInfo
from google.rpc.status_pb2 import Status

from bezial.v1 import common_pb2 as common
from bezial.v1 import memory_pb2 as pb
from bezial.v1.memory_pb2_grpc import MemoryServiceStub

TIMEOUT = 120


def main(address: str, ana_token: str, ben_token: str) -> None:
    ana = (("authorization", f"Bearer {ana_token}"),)
    ben = (("authorization", f"Bearer {ben_token}"),)
    space = f"example-{uuid.uuid4().hex[:8]}"

    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        memory = MemoryServiceStub(channel)
        memory.CreateSpace(pb.CreateSpaceRequest(space=space), TIMEOUT, ana)
        member = pb.SetMemberRequest(space=space, principal="ben", role=common.ROLE_WRITER)
        memory.SetMember(member, TIMEOUT, ana)

        # With a request id, a call that is sent twice applies once.
        plan = pb.WriteRequest(space=space, path="plan.md", content="The launch is in May.\n", request_id="1")
        memory.Write(plan, TIMEOUT, ana)
        memory.Write(plan, TIMEOUT, ana)
        memory.Write(pb.WriteRequest(space=space, path="plan.md", content="Oops.\n"), TIMEOUT, ben)
        memory.Restore(pb.RestoreRequest(space=space, path="plan.md", version=1), TIMEOUT, ana)

        private = common.Audience(visibility=common.VISIBILITY_PRIVATE)
        note = pb.AddRequest(space=space, text="The launch party is a surprise.", audience=private)
        note_path = memory.Add(note, TIMEOUT, ana).receipt.path

        # Only an empty token ends a listing.
        audit = pb.AuditRequest(space=space, path="plan.md", page_size=2)
        while True:
            page = memory.Audit(audit, TIMEOUT, ben)
            for entry in page.entries:
                print(f"version {entry.to_version}: {common.Action.Name(entry.action)} by {entry.principal}")
            if not page.next_page_token:
                break
            audit.page_token = page.next_page_token

        for name, caller in (("ana", ana), ("ben", ben)):
            facts = memory.Recall(pb.RecallRequest(space=space, query="launch"), TIMEOUT, caller).facts
            print(f"{name} recalls: {' '.join(sorted(fact.text for fact in facts))}")

        try:
            memory.Read(pb.ReadRequest(space=space, path=note_path), TIMEOUT, ben)
        except grpc.RpcError as error:
            print(f"ben reads the private note: {reason(error)}")


def reason(error: grpc.RpcError) -> str:
    trailers: dict[str, bytes] = dict(error.trailing_metadata())  # type: ignore[arg-type]  # each is a key and a value
    info = ErrorInfo()
    Status.FromString(trailers["grpc-status-details-bin"]).details[0].Unpack(info)
    return str(info.reason)


if __name__ == "__main__":
    main(*sys.argv[1:])
