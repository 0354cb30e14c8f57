"""Lists that are serialized in a table cell."""

import json

from hypothesis import given
from hypothesis import strategies as st

from conll_eval.schema.cells import split_cell


@given(st.lists(st.text("a', \\\"[]\n", max_size=5), min_size=1, max_size=4), st.sampled_from([repr, json.dumps]))
def test_split_cell_round_trips_any_list_of_strings(items, format_cell):
    assert split_cell(format_cell(items)) == items
