"""The default extractor: rules, with no model."""

from bezial_server.graph.extraction.dates import validity
from bezial_server.graph.extraction.names import linked_name
from bezial_server.graph.extraction.types import Passage, Reading
from bezial_server.graph.text.types import Statement


class LocalExtractor:
    name = "local-1"

    def extract(self, passage: Passage) -> list[Reading]:
        return [_read(statement) for statement in passage.statements]


def _read(statement: Statement) -> Reading:
    span = validity(statement.text)
    names = tuple(linked_name(link.target) for link in statement.links if link.wiki and link.target)
    return Reading(names, None, span.start, span.end)
