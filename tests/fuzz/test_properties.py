import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.fuzz import documents, queries

seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))


def texts_of(fragments, least, most):
    return st.lists(st.sampled_from(fragments), min_size=least, max_size=most).map("".join) | st.text()


@pytest.fixture
def check_query():
    with queries.checking() as check:
        yield check


@settings(seeded, max_examples=500)
@given(texts_of(documents.FRAGMENTS, 5, 60))
def test_any_text_is_read_whole_and_alike_however_it_is_saved(text):
    documents.check(text)


@settings(seeded, max_examples=150)
@given(text=texts_of(queries.FRAGMENTS, 1, 8))
def test_any_query_is_answered_or_refused_and_reveals_nothing_private(check_query, text):
    check_query(text)
