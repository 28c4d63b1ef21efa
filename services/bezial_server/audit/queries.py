"""The packaged SQL."""

import re
from importlib.resources import files

_FOLDER = files("bezial_server.audit") / "sql"


def statements(*file_names: str) -> dict[str, str]:
    """The statements of some files, each of which follows a line "-- name: NAME"."""
    found = {}
    for file_name in file_names:
        _, *parts = re.split(r"^-- name: (\w+)\n", (_FOLDER / file_name).read_text("utf-8"), flags=re.M)
        for name, text in zip(parts[::2], parts[1::2], strict=True):
            found[name] = re.sub(r"^ *--.*\n", "", text, flags=re.M).strip()
    return found


def migrations(backend: str) -> dict[str, str]:
    """A backend's schema scripts by name, in the order that they apply."""
    scripts = sorted((_FOLDER / backend).iterdir(), key=lambda file: file.name)
    return {
        file.name.removesuffix(".sql"): file.read_text("utf-8")
        for file in scripts
        if file.name.endswith(".sql")
    }
