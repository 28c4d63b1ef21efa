"""What the ids of facts are made of. An erasure changes that, and the log's rulings must follow."""

from collections.abc import Iterable, Iterator

from bezial.v1 import graph_pb2
from bezial_server.core.fact_ids import fact_id
from bezial_server.graph.derive.committed import Committed


def identities(committed: Committed, facts: Iterable[str]) -> Iterator[graph_pb2.FactIdentity]:
    for fact in dict.fromkeys(facts):
        if holdings := committed.facts.get(fact):
            document = committed.opener(holdings[0]).document
            content = committed.claims[committed.holdings[holdings[0]].claim].content
            author, text = content.author, content.text
            copies = range(2 * len(committed.holdings))  # one is passed over only for another holding's sake
            copy = next(copy for copy in copies if fact_id(document, author, text, copy) == fact)
            yield graph_pb2.FactIdentity(id=fact, document=document, author=author, text=text, copy=copy)
