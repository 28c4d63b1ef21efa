"""What must hold for any text at all."""

import re

from bezial_server.core.adds import appended
from bezial_server.core.front_matter import declares_private
from bezial_server.graph.extraction.dates import normalise_dates
from bezial_server.graph.extraction.names import MAX_ENTITIES, entity_key
from bezial_server.graph.extraction.types import AUTHOR
from bezial_server.graph.text import bounds
from bezial_server.graph.text.links import LinkResolver
from bezial_server.graph.text.sections import split_sections
from bezial_server.graph.text.statements import parse_section
from tests.graph.text.reading import read, statements

# No markup ever consumes this letter, so each one that is written must be in some statement.
TRACER = "ж"
FRAGMENTS = (
    *(
        "\n",
        "\n",
        "\n\n",
        "\r\n",
        "\r",
        " ",
        " ",
        "  ",
        "    ",
        "\t",
        "\ufeff",
        "\0",
        "\u2028",
        "\x0c",
        "\xa0",
    ),
    *(
        "# ",
        "## ",
        "---",
        "---\n",
        "===",
        "```",
        "~~~",
        "`",
        "> ",
        "- ",
        "1. ",
        "[x] ",
        "[!note] ",
        "|",
        "|-|-|",
    ),
    *("[[", "]]", "[", "]", "(", ")", "](a.md)", "[a]: b", "[a]", "!", "#", "<", ">", "<!--", "-->", "<div>"),
    *(
        "\n<!-- add -->\n",
        "**",
        "_",
        "\\",
        "&amp;",
        "&#0;",
        "%00",
        ": ",
        ":: ",
        ". ",
        ", ",
        "? ",
        "。",
        "'s",
        "@",
    ),
    *("Ana", "I", "my ", "the ", " is ", " owns ", " and ", " not", " has", " since ", " until ", " to "),
    *("2026-03-05", "5 March 2026", "visibility: private", "key: ", TRACER, TRACER, f" {TRACER} "),
)
_RESOLVER = LinkResolver(["a.md", "b/a.md", "Ana.md"])


def check(text):
    _check_statements(text)
    _check_readings(text)
    _check_saved_otherwise(text)
    _check_adds(text[: len(text) // 2], text[len(text) // 2 :])
    if declares_private(text):
        assert re.search("private", text, re.IGNORECASE)
    assert declares_private(f"---\nvisibility: private\n{text}")


def _check_statements(text):
    for section in split_sections(text):
        found = parse_section(section)
        for statement in found:
            assert statement.text.strip() and "\0" not in statement.text + statement.context
            assert len(statement.text) <= bounds.MAX_STATEMENT_CHARS
            assert len(statement.context) <= bounds.MAX_CONTEXT_CHARS
            assert 0 <= statement.line_offset <= section.text.count("\n")
            for link in statement.links:
                assert "\0" not in link.target
                assert _RESOLVER.resolve(link, "b/c.md") in (None, "a.md", "b/a.md", "Ana.md")
    assert sum((each.text + each.context).count(TRACER) for each in statements(text)) >= text.count(TRACER)


def _check_readings(text):
    normalise_dates(text)
    for reading in read(text):
        assert len(reading.entities) <= MAX_ENTITIES
        assert all(entity_key(name) and (name == AUTHOR or "\0" not in name) for name in reading.entities)
        if reading.triple:
            assert reading.triple.subject and reading.triple.predicate and reading.triple.object
        if reading.valid_from and reading.valid_until:
            assert reading.valid_from <= reading.valid_until


def _check_saved_otherwise(text):
    clean = text.replace("\r", "").lstrip("\ufeff")
    assert split_sections("\ufeff" + clean.replace("\n", "\r\n")) == split_sections(clean)


def _check_adds(first, second):
    parts = [appended(first, first=True), appended(second, first=False)]
    apart = [section.key for part in parts for section in split_sections(part)]
    assert [section.key for section in split_sections("".join(parts))] == apart
