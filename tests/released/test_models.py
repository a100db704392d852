"""Model files of release 0.1.0 say what they said then."""

import json
from dataclasses import asdict

import numpy as np
import pytest

from models import modelfile
from tests.released import frozen

PREDICTIONS = frozen.recorded("predictions")


@pytest.mark.parametrize("name", PREDICTIONS)
def test_a_released_model_gives_the_same_grades(name):
    then, content = PREDICTIONS[name], frozen.model_file(name)
    model = modelfile.load(content)
    assert modelfile.model_id(content) == then["id"]
    figures = then["card"]["figures"]
    if "bias" in figures:  # It is now laboratory minus predicted.
        then = then | {"card": then["card"] | {"figures": figures | {"bias": -figures["bias"]}}}
    assert json.loads(json.dumps(asdict(model.card))).items() >= then["card"].items()

    said = model.predict(np.array(then["rows"]))
    assert said.in_domain.tolist() == then["in_domain"]
    graded = said.in_domain
    for field in ("value", "low", "high"):
        expected = np.array(then[field], float)[graded]
        # Float32 rounding differs from CPU to CPU.
        np.testing.assert_allclose(getattr(said, field)[graded], expected, rtol=1e-3, atol=1e-4)
