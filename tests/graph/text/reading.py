"""Runs a whole document through sections, statements and the local extractor."""

from datetime import date

from bezial_server.graph.extraction.local import LocalExtractor
from bezial_server.graph.extraction.types import Passage
from bezial_server.graph.text.sections import split_sections
from bezial_server.graph.text.statements import parse_section


def statements(document):
    return [statement for section in split_sections(document) for statement in parse_section(section)]


def passage(document, author="ana"):
    return Passage("team", author, date(2026, 6, 1), tuple(statements(document)))


def read(document):
    return LocalExtractor().extract(passage(document))
