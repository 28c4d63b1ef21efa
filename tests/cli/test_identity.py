import json
import time

from bezial_server.runtime import tokens
from tests.support.process import free_port


def test_global_options_work_before_or_after_the_command(invoke, embedded):
    options = f"--address {embedded.address} --data-dir {embedded.data_dir} --as ana --json"
    for line in (f"{options} whoami", f"whoami {options}", f"--as ben whoami {options}"):
        assert json.loads(invoke(line).stdout) == {"principal": "ana"}


def test_a_flag_beats_a_variable(bezial, embedded):
    bens = embedded.token("ben")
    assert bezial("whoami", BEZIAL_TOKEN=bens).stdout == "ben\n"
    assert bezial("whoami --as ana", BEZIAL_TOKEN=bens).stdout == "ana\n"
    assert bezial(f"whoami --token {bens}", BEZIAL_AS="ana").stdout == "ben\n"
    assert "only one" in bezial(f"--as ana whoami --token {bens}", status=2).stderr
    assert "empty" in bezial("verify SPACE --token ''", status=2).stderr


def test_a_client_command_never_creates_a_key(bezial, tmp_path):
    folder = tmp_path / "typo"
    assert f"none in {folder}" in bezial(f"--as ana whoami --data-dir {folder}", status=5).stderr
    assert "no service credential" in bezial(f"verify SPACE --data-dir {folder}", status=5).stderr
    assert not folder.exists()


def test_the_credential_may_come_from_a_variable(bezial, embedded, tmp_path):
    bezial(f"verify SPACE --data-dir {tmp_path}", BEZIAL_SERVICE_CREDENTIAL=embedded.credential)
    assert bezial("credential").stdout == embedded.credential + "\n"


def test_token(invoke, tmp_path):
    first = invoke(f"--data-dir {tmp_path} token ana")
    assert "Creating" in first.stderr
    second = invoke(f"token ben --ttl 2h --data-dir {tmp_path}")
    assert second.stderr == ""
    key = (tmp_path / "token.key").read_text()
    for result, principal, hours in ((first, "ana", 720), (second, "ben", 2)):
        identity = tokens.verify(key, result.stdout.strip())
        assert (identity.principal, round((identity.expires - time.time()) / 3600)) == (principal, hours)
    assert "duration" in invoke("token ana --ttl soon", status=2).stderr
    assert "ten years" in invoke("token ana --ttl 9999w", status=2).stderr


def test_no_server(bezial):
    result = bezial(f"--as ana whoami --address 127.0.0.1:{free_port()} --timeout 0.5", status=8)
    assert "Error: " in result.stderr


def test_a_bad_timeout_variable_is_named(bezial):
    assert "BEZIAL_TIMEOUT" in bezial("--as ana whoami", BEZIAL_TIMEOUT="soon", status=2).stderr
