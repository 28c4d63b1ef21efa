from tests.sdk.public_names import pinned_names, public_names


def test_no_public_name_has_gone():
    pinned = pinned_names()
    assert {name.split()[0] for name in pinned} == {"python", "bezial", "setting", "typescript"}
    assert sorted(pinned - public_names()) == []
