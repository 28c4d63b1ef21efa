from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.fuzz.properties import FRAGMENTS, check

documents = st.lists(st.sampled_from(FRAGMENTS), min_size=5, max_size=60).map("".join)


@settings(
    max_examples=500, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(documents | st.text())
def test_any_text_is_read_whole_and_alike_however_it_is_saved(text):
    check(text)
