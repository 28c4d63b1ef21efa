import pytest

from bezial_server.core.front_matter import declares_private

FILLER = "key: value\n" * 30_000


@pytest.mark.parametrize(
    ("start", "end", "private"),
    [
        ("---\n", "Visibility: Private\n---\n", True),
        ("---\ntitle: a\n\n", "visibility: private\n---\n", True),
        ("---\nvisibility: private\n---\n", "", True),
        ("---\n", "visibility: space\n---\n", False),
        ("---\ntitle: a\n---\n", "visibility: private\n", False),
        ("---\nA rule, then text.\n\n", "visibility: private\n", False),
    ],
)
def test_no_length_hides_a_private_declaration(start, end, private):
    assert declares_private(start + FILLER + end) is private
