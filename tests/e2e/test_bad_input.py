"""Bad input gets a clear error and changes nothing."""

import socket
import subprocess
import time

import jwt
import pytest

from bezial import Client, Unauthenticated
from bezial_server.runtime import tokens
from tests.support.checks import paths, refused
from tests.support.deployment import clean_environment, serve_command
from tests.support.process import LOOPBACK, wait_until

MIB = 1024 * 1024
BAD_PATHS = [
    "../a.md",
    "a/../../b.md",
    "a/./b.md",
    "/etc/a.md",
    "a//b.md",
    "a/",
    "",
    "a\x00.md",
    "a\n.md",
    "a\\b.md",
]


def outcomes(team, principal):
    return [
        entry.outcome for entry in team.deployment.client(principal).audit(team.space, principal=principal)
    ]


def test_bad_paths_are_refused_and_logged(team):
    for path in BAD_PATHS:
        with refused("INVALID_ARGUMENT") as refusal:
            team.ben.write(team.space, path, "text")
        assert "path" in str(refusal.value)
        with refused("INVALID_ARGUMENT"):
            team.ben.read(team.space, path)

    assert paths(team.ben, team.space) == []
    assert outcomes(team, "ben") == ["rejected"] * len(BAD_PATHS)


def test_bad_ids_are_refused(team):
    for bad in ["", "Team", "-a", "a/b", "a b", "..", "_service", "a" * 65, "a\n", "é"]:
        with refused("INVALID_ARGUMENT"):
            team.ana.create_space(bad)
        with refused("INVALID_ARGUMENT"):
            team.ana.set_member(team.space, bad, "reader")
        with refused("INVALID_ARGUMENT", "SPACE_NOT_FOUND"):
            list(team.ana.audit(bad))


def test_an_unknown_role_or_visibility_is_refused(team):
    with refused("INVALID_ARGUMENT") as refusal:
        team.ana.set_member(team.space, "dee", "owner")
    assert "writer" in str(refusal.value)
    with refused("INVALID_ARGUMENT"):
        team.ana.add(team.space, "Secret.", visibility="secret")

    assert len(list(team.ana.members(team.space))) == 3
    assert paths(team.ana, team.space) == []


def test_blank_text_is_refused(team):
    for blank in ["", " \r\n\t"]:
        with refused("INVALID_ARGUMENT"):
            team.ben.add(team.space, blank)
        with refused("INVALID_ARGUMENT"):
            team.ben.recall(team.space, blank)

    assert paths(team.ben, team.space) == []


def test_text_that_is_not_unicode_is_refused(team):
    with refused("INVALID_ARGUMENT"):
        team.ben.add(team.space, "half a pair: \ud83d")
    assert paths(team.ben, team.space) == []


def test_one_byte_past_each_limit_is_refused(team):
    calls = {
        MIB: lambda text: team.ben.add(team.space, text),
        16 * MIB: lambda text: team.ben.write(team.space, "a.md", text),
        512: lambda text: team.ben.write(team.space, text, "text"),
        8 * 1024: lambda text: team.ben.recall(team.space, text),
    }
    for limit, call in calls.items():
        with refused("TOO_LARGE") as refusal:
            call("é" * (limit // 2) + "x")
        assert f"{limit:,}" in str(refusal.value)

    assert paths(team.ben, team.space) == []


def test_versions_that_cannot_exist_are_refused(team):
    team.ben.write(team.space, "a.md", "one")
    for version in (-1, 2, 2**63 - 1):
        with refused("INVALID_ARGUMENT", "DOCUMENT_NOT_FOUND"):
            team.ben.read(team.space, "a.md", version=version)
        with refused("INVALID_ARGUMENT", "DOCUMENT_NOT_FOUND"):
            team.ben.restore(team.space, "a.md", version)

    assert team.ben.read(team.space, "a.md").version == 1


def test_forged_and_expired_tokens_are_refused_and_not_logged(team):
    short_lived = team.deployment.token("ben", ttl_seconds=1)
    claims = jwt.decode(short_lived, options={"verify_signature": False})
    wait_until(lambda: time.time() > claims["exp"], "the token to expire")
    unsigned = jwt.encode(claims | {"exp": claims["exp"] + 3600}, None, "none")

    for token in (short_lived, unsigned, tokens.mint("another key " * 4, "ben", 3600)[0], "ben"):
        with Client(team.deployment.address, token=token) as client, refused("UNAUTHENTICATED") as refusal:
            client.add(team.space, "Let me in.")
        assert ("expired" in str(refusal.value)) == (token == short_lived)

    assert outcomes(team, "ben") == []


def test_a_token_that_was_in_use_still_expires(team):
    with Client(team.deployment.address, token=team.deployment.token("ben", ttl_seconds=3)) as client:

        def is_refused():
            try:
                paths(client, team.space)
            except Unauthenticated:
                return True
            return False

        assert wait_until(is_refused, "the token to be refused", seconds=30)


def failed_start(**settings):
    """What a server that cannot start prints."""
    command = serve_command(models=False, **settings)
    result = subprocess.run(command, env=clean_environment(), capture_output=True, text=True, timeout=120)
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    return " ".join(result.stderr.split())


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server((LOOPBACK, 0)) as taken:
        port = taken.getsockname()[1]
        message = failed_start(data_dir=tmp_path, port=port)

    assert f"{port}: it is in use" in message


def test_a_second_server_does_not_share_the_port(embedded, tmp_path):
    assert "it is in use" in failed_start(data_dir=tmp_path, port=embedded.address.rpartition(":")[2])


@pytest.mark.parametrize("service", [None, "storage", "audit", "graph"])
def test_a_second_server_on_one_folder_is_refused(embedded, space, service):
    assert "Another Bezial server" in failed_start(service=service, data_dir=embedded.data_dir, port=0)

    embedded.client("ana").create_space(space)
    assert embedded.client("ana").add(space, "The first still works.").version == 1
