import pytest

from bezial_server.core import errors
from bezial_server.core.checkpoint import Checkpoint, Signer
from bezial_server.core.errors import Failure

SIGNER = Signer("s" * 32)
CHECKPOINT = Checkpoint("bezial/team", 12, bytes(range(32)))
NOTE = SIGNER.sign(CHECKPOINT)
STRANGERS = Signer("t" * 32).sign(CHECKPOINT)


def test_a_secret_gives_the_same_key_in_every_release():
    assert SIGNER.verifier_key == "bezial+a15d7e76+AchpPo6Bq5vharaTy2ejObms/T1TEAytmv1FlIWyu7ZW"


@pytest.mark.parametrize(
    "saved",
    [
        NOTE,
        NOTE.replace("\n", "\r\n"),
        "\ufeff" + NOTE,
        NOTE.rstrip(),
        NOTE + "\n",
        STRANGERS + NOTE.partition("\n\n")[2],
    ],
)
def test_a_note_opens_however_it_was_saved(saved):
    assert SIGNER.open(saved) == CHECKPOINT


@pytest.mark.parametrize(
    ("note", "cause"),
    [
        ("", "not a checkpoint"),
        (NOTE.partition("\n\n")[0], "not a checkpoint"),
        (NOTE.replace("\n12\n", "\n012\n"), "not a checkpoint"),
        (NOTE.replace("—", "-"), "not a checkpoint"),
        (NOTE[:-3], "not a checkpoint"),
        (NOTE[:-5], "not signed"),
        (NOTE.replace("\n12\n", "\n13\n"), "not signed"),
        (NOTE.replace("team", "other"), "not signed"),
        (STRANGERS, "not signed"),
    ],
)
def test_a_bad_note_is_refused_with_its_cause(note, cause):
    with pytest.raises(Failure, match=cause) as caught:
        SIGNER.open(note)
    assert caught.value.reason == errors.INVALID_ARGUMENT
