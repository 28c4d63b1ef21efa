"""Front matter as one `key: value` text for each top-level key.

It is read by its lines. Loading it as YAML would lose a malformed block, rewrite values such as `no` and
`09:30`, and expand aliases without bound.
"""

import re
from collections.abc import Iterator

_QUOTED = re.compile(r"""(?:"([^"]*+)"|'([^']*+)')""")
_BLOCK_MARKS = ("|", "|-", "|+", ">", ">-", ">+")


def properties(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Each property's text, with the index of its first line."""
    starts = [i for i, line in enumerate(lines) if i == 0 or (line[:1].strip() and not line.startswith("- "))]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        yield start, _property(lines[start].strip(), [line.strip() for line in lines[start + 1 : end]])


def _property(first: str, rest: list[str]) -> str:
    key, colon, value = first.partition(": ")
    value = value.strip()
    words = [key + colon.strip(), "" if value in _BLOCK_MARKS else _unquoted(value)]
    rest = [line for line in rest if line]
    if all(line.startswith("- ") for line in rest):
        words.append(", ".join(_unquoted(line[2:].strip()) for line in rest))
    else:
        words.extend(rest)
    return " ".join(word for word in words if word)


def _unquoted(value: str) -> str:
    quoted = _QUOTED.fullmatch(value)
    return (quoted[1] or quoted[2] or value) if quoted else value
