"""Page tokens, which the SDK hides, through the bare stubs."""

import grpc
import pytest

from bezial import Write
from bezial.v1 import memory_pb2, memory_pb2_grpc
from tests.support.deployment import channel
from tests.support.team import Team

# Each listing's field of items, and the other fields that its request needs.
LISTINGS = {
    "ListMembers": ("members", {}),
    "ListDocuments": ("documents", {}),
    "ListHistory": ("versions", {"path": "log.md"}),
    "Audit": ("entries", {}),
    "ListFacts": ("facts", {}),
    "ListEntities": ("entities", {}),
    "ListConflicts": ("conflicts", {}),
}


def page(team, listing, principal="ben", gateway=0, **fields):
    request = getattr(memory_pb2, f"{listing}Request")(space=team.space, **LISTINGS[listing][1] | fields)
    addresses, token = team.deployment.addresses, team.deployment.token(principal)
    with channel(addresses[gateway % len(addresses)]) as connection:
        call = getattr(memory_pb2_grpc.MemoryServiceStub(connection), listing)
        reply = call(request, metadata=[("authorization", f"Bearer {token}")], timeout=120)
    return list(getattr(reply, LISTINGS[listing][0])), reply.next_page_token


def fill(team):
    for number, name in enumerate(["Alder", "Birch", "Cedar"]):
        team.ana.write(team.space, "log.md", f"Entry {number}.")
        team.ana.write(team.space, f"{name}/a.md", f"The {name} meeting is at 09:00.")
        team.ana.write(team.space, f"{name}/b.md", f"[[{name} Annex]] is secret.", visibility="private")
        team.cy.write(team.space, f"{name}/c.md", f"The {name} meeting is at 14:00.")
    team.ana.write(team.space, "zz.md", "[[Zed]] is secret.", visibility="private")
    return team


@pytest.fixture(scope="module")
def twins(deployment):
    return fill(Team.create(deployment)), fill(Team.create(deployment))


@pytest.mark.parametrize("listing", LISTINGS)
def test_pages_add_up_to_the_listing_and_no_token_points_at_hidden_items(twins, listing):
    whole, token = page(twins[0], listing)
    assert len(whole) >= 3
    assert token == ""

    for number, expected in enumerate(whole, 1):
        items, token = page(twins[0], listing, gateway=number, page_size=1, page_token=token)
        assert items == [expected]
        assert bool(token) == (number < len(whole))


@pytest.mark.parametrize("listing", LISTINGS)
def test_a_token_from_another_space_or_listing_is_refused(twins, listing):
    other_listing = "Audit" if listing != "Audit" else "ListDocuments"
    foreign = [page(twins[1], listing, page_size=1)[1], page(twins[0], other_listing, page_size=1)[1]]

    for token in [*foreign, "garbage", "蔵", "A" * 5000]:
        with pytest.raises(grpc.RpcError) as refusal:
            page(twins[0], listing, page_token=token)
        assert refusal.value.code() == grpc.StatusCode.INVALID_ARGUMENT


def test_every_page_is_authorised_again(team):
    for name in "abc":
        team.ana.write(team.space, f"{name}.md", "Open.")
    _, token = page(team, "ListDocuments", page_size=1)

    team.ana.write(team.space, "b.md", "Closed.", visibility="private")
    assert [document.path for document in page(team, "ListDocuments", page_token=token)[0]] == ["c.md"]

    team.ana.remove_member(team.space, "ben")
    with pytest.raises(grpc.RpcError) as refusal:
        page(team, "ListDocuments", page_token=token)
    assert refusal.value.code() == grpc.StatusCode.NOT_FOUND


def test_the_sdk_pages_by_itself(team):
    count = 1010  # past the largest page
    team.ana.write_many(team.space, [Write("log.md", "") for _ in range(count)])

    assert [version.version for version in team.ben.history(team.space, "log.md")] == list(
        range(1, count + 1)
    )
