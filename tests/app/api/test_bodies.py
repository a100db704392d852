import json

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from app.api.arrays import read_json_batch
from app.api.bodies import ReturnsBody, SonarBody, SpectraBody, SpectrumBody
from app.domain.values import checked
from app.errors import InvalidError

NUMBERS = st.floats(-1, 2, width=32) | st.integers(-1, 2)
ODD = st.sampled_from([None, True, "1", "[1]", "]", {}, 1e31, -1e300])
ITEMS = st.recursive(NUMBERS | ODD, lambda inner: st.lists(inner, max_size=2), max_leaves=3)


def accepted(read):
    try:
        return np.float32(read()).ravel().tobytes()
    except InvalidError:
        return None


@settings(max_examples=300, derandomize=True)
@given(st.lists(NUMBERS | ITEMS, min_size=1, max_size=3), st.sampled_from([None, 2]))
def test_a_batch_takes_exactly_the_rows_that_a_single_body_takes(tail, indent):
    row = [0.5] * 58 + tail

    def batch(kind):
        body = json.dumps({kind.rows_field: [row]}, indent=indent).encode()
        return getattr(checked(kind, read_json_batch(body)), kind.rows_field)

    spectrum = {"sample_id": "A", "reflectance": row}
    assert accepted(lambda: batch(SpectraBody)) == accepted(
        lambda: checked(SpectrumBody, spectrum).reflectance
    )
    assert accepted(lambda: batch(ReturnsBody)) == accepted(
        lambda: checked(SonarBody, {"energies": row}).energies
    )


def test_the_schemas_state_the_rule():
    single = SonarBody.model_json_schema()["properties"]["energies"]
    row = ReturnsBody.model_json_schema()["properties"]["returns"]["items"]
    assert single.items() >= row.items()
    assert (row["minItems"], row["maxItems"], row["items"]["minimum"]) == (1, 20_000, 0)
