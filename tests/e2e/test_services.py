"""What any gRPC client sees of the four services, through the bare generated stubs."""

import grpc
import pytest
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from bezial.v1 import memory_pb2, memory_pb2_grpc
from bezial_server.launch import DESCRIPTORS
from tests.support.deployment import INNER_SERVICES, SERVICE_NAMES, channel, is_serving
from tests.support.process import wait_until


def bearer(token):
    return [("authorization", f"Bearer {token}")]


def status_of(connection, method, metadata, request=b""):
    name = f"/{method.containing_service.full_name}/{method.name}"
    try:
        if method.server_streaming:
            next(connection.unary_stream(name)(request, metadata=metadata, timeout=60))
        else:
            connection.unary_unary(name)(request, metadata=metadata, timeout=60)
    except grpc.RpcError as error:
        return error.code()
    return grpc.StatusCode.OK


@pytest.mark.parametrize("service", SERVICE_NAMES)
def test_each_service_offers_health_and_reflection(deployment, service):
    address, name = deployment.address_of(service), SERVICE_NAMES[service]

    assert is_serving(address)
    wait_until(lambda: is_serving(address, name), f"{service} to report that it is ready")
    with channel(address) as connection:
        reflection = ProtoReflectionDescriptorDatabase(connection)
        assert name in reflection.get_services()
        [described] = reflection.FindFileContainingSymbol(name).service
    assert [method.name for method in described.method] == list(DESCRIPTORS[service].methods_by_name)


@pytest.mark.parametrize("service", INNER_SERVICES)
def test_inner_services_refuse_everything_but_the_service_credential(deployment, service):
    refused = [[], bearer(deployment.token("ana")), bearer(deployment.credential[:-1]), bearer("")]
    with channel(deployment.address_of(service)) as connection:
        statuses = {
            status_of(connection, method, metadata)
            for method in DESCRIPTORS[service].methods
            for metadata in refused
        }
    assert statuses == {grpc.StatusCode.UNAUTHENTICATED}


def test_every_public_call_needs_a_token(deployment):
    with channel(deployment.address) as connection:
        statuses = {status_of(connection, method, []) for method in DESCRIPTORS["gateway"].methods}
    assert statuses == {grpc.StatusCode.UNAUTHENTICATED}


def test_no_public_call_breaks_on_an_empty_request(deployment):
    with channel(deployment.address) as connection:
        statuses = {
            method.name: status_of(connection, method, bearer(deployment.token("ana")))
            for method in DESCRIPTORS["gateway"].methods
        }
    assert statuses.pop("WhoAmI") == statuses.pop("ListSpaces") == grpc.StatusCode.OK
    assert statuses.pop("BatchWrite") in (grpc.StatusCode.OK, grpc.StatusCode.INVALID_ARGUMENT)  # no items
    refusals = (grpc.StatusCode.INVALID_ARGUMENT, grpc.StatusCode.PERMISSION_DENIED)
    assert {name: status for name, status in statuses.items() if status not in refusals} == {}


def test_a_platform_mints_a_token_and_its_agent_uses_the_bare_stubs(deployment, space):
    with channel(deployment.address) as connection:
        memory = memory_pb2_grpc.MemoryServiceStub(connection)
        request = memory_pb2.MintTokenRequest(principal="agent-7", ttl_seconds=600)
        agent = bearer(memory.MintToken(request, metadata=bearer(deployment.credential)).token)

        assert memory.WhoAmI(memory_pb2.WhoAmIRequest(), metadata=agent).principal == "agent-7"
        memory.CreateSpace(memory_pb2.CreateSpaceRequest(space=space), metadata=agent)
        memory.Add(memory_pb2.AddRequest(space=space, text="The press needs new felt."), metadata=agent)
        [fact] = memory.Recall(memory_pb2.RecallRequest(space=space, query="press"), metadata=agent).facts
        assert (fact.author, fact.text) == ("agent-7", "The press needs new felt.")

        with pytest.raises(grpc.RpcError) as refusal:
            memory.MintToken(memory_pb2.MintTokenRequest(principal="ana"), metadata=agent)
        assert refusal.value.code() == grpc.StatusCode.PERMISSION_DENIED


def test_bytes_that_are_not_utf8_are_refused(team):
    request = memory_pb2.WriteRequest(space=team.space, path="menu.md", content="caf?").SerializeToString()
    write = DESCRIPTORS["gateway"].methods_by_name["Write"]
    with channel(team.deployment.address) as connection:
        status = status_of(connection, write, bearer(team.deployment.token("ana")), request[:-1] + b"\xe9")

    assert status == grpc.StatusCode.INVALID_ARGUMENT
    assert list(team.ana.list(team.space)) == []


@pytest.mark.parametrize("role", [0, 99])
def test_an_unknown_role_number_is_refused(team, role):
    request = memory_pb2.SetMemberRequest(space=team.space, principal="dee", role=role).SerializeToString()
    set_member = DESCRIPTORS["gateway"].methods_by_name["SetMember"]
    with channel(team.deployment.address) as connection:
        status = status_of(connection, set_member, bearer(team.deployment.token("ana")), request)

    assert status == grpc.StatusCode.INVALID_ARGUMENT
    assert [member.principal for member in team.ana.members(team.space)] == ["ana", "ben", "cy"]
