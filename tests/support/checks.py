"""Small assertions and summaries that the end-to-end tests share."""

from contextlib import contextmanager

import pytest

from bezial import BezialError


@contextmanager
def refused(*reasons):
    """The block must fail with one of these reasons of errors.proto."""
    with pytest.raises(BezialError) as raised:
        yield raised
    assert raised.value.reason in reasons, repr(raised.value)


def recalled(client, space, query, **filters):
    """The texts of the facts found, best first."""
    return [fact.text for fact in client.recall(space, query, **filters).facts]


def statuses(client, space, **filters):
    """Every fact that the client sees, history included, as text -> status."""
    facts = list(client.facts(space, include_history=True, **filters))
    assert len({fact.text for fact in facts}) == len(facts), facts
    return {fact.text: fact.status for fact in facts}


def fact_saying(client, space, text, **filters):
    [fact] = [fact for fact in client.facts(space, include_history=True, **filters) if fact.text == text]
    return fact


def paths(client, space, **filters):
    return [document.path for document in client.list(space, **filters)]


def versions(client, space, path):
    return [version.version for version in client.history(space, path)]
