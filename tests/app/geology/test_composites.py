from collections import defaultdict
from dataclasses import fields
from itertools import combinations, pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from app.domain.hole import Hole
from app.domain.interval import Interval, best_grade
from app.geology.composites import bench_cuts, composites, even_cuts, overlapping

GRADE = st.none() | st.integers(0, 300).map(lambda n: n / 100)
ROWS = st.lists(
    st.tuples(
        st.integers(-2, 30), st.integers(0, 9), GRADE, st.sampled_from([None, "<", ">"]), GRADE
    ),
    min_size=1,
    max_size=8,
)
SURVEYS = st.lists(st.tuples(st.floats(0, 90), st.floats(-30, 90)), max_size=4)


def interval(key, top, length, lab_pct, qualifier, predicted_pct, unit_m):
    own = dict.fromkeys(field.name for field in fields(Interval))
    own["copper_pct"], own["source"] = best_grade(lab_pct, predicted_pct)
    own |= {"from_m": top * unit_m, "to_m": (top + length) * unit_m, "sample_key": str(key)}
    return Interval(**own | {"lab_qualifier": None if lab_pct is None else qualifier})


@settings(max_examples=150, derandomize=True)
@given(ROWS, st.integers(1, 12), st.sampled_from([1, 0.3048, 0.1]))
def test_composites_agree_with_counting_unit_by_unit(rows, length, unit_m):
    rows.sort(key=lambda row: row[:2])
    found = [interval(key, *row, unit_m) for key, row in enumerate(rows)]
    offers = defaultdict(list)
    for key, (top, own_length, lab_pct, qualifier, predicted_pct) in enumerate(rows):
        grade = predicted_pct if lab_pct is None else lab_pct / (2 if qualifier == "<" else 1)
        for unit in range(top, top + own_length) if grade is not None else ():
            offers[unit].append((lab_pct is not None, -own_length, key, grade))
    cuts = even_cuts(found[0].from_m, max(each.to_m for each in found), length * unit_m)
    counted = 0
    for made in composites(found, cuts):
        first = round(made.from_m / unit_m)
        assert first % length == 0 and made.to_m - made.from_m == approx(length * unit_m)
        best = [max(offers[unit]) for unit in range(first, first + length) if unit in offers]
        counted += len(best)
        assert made.coverage == approx(len(best) / length)
        assert made.copper_pct == (approx(np.mean([e[3] for e in best])) if best else None)
        kinds = frozenset(each[0] for each in best)
        assert made.source == {0: None, 2: "mixed"}.get(
            len(kinds), "assay" if True in kinds else "model"
        )
    assert counted == len(offers)

    units = [(str(key), set(range(top, top + n))) for key, (top, n, *_) in enumerate(rows)]
    shared = {key for a, b in combinations(units, 2) if a[1] & b[1] for key in (a[0], b[0])}
    assert overlapping(found) == shared


@settings(max_examples=60, derandomize=True)
@given(SURVEYS, st.floats(1, 200), st.floats(2, 15), st.floats(-20, 20))
def test_a_composite_by_bench_stays_on_its_bench(angles, bottom_m, height_m, floor_m):
    hole = Hole("H", 0, 0, 100, None, tuple((40.0 * n, *each) for n, each in enumerate(angles)))
    cuts = bench_cuts(hole, bottom_m, height_m, floor_m)
    assert (cuts[0], cuts[-1]) == (0, bottom_m) and cuts == sorted(set(cuts))
    for top, bottom in pairwise(cuts):
        z = hole.at(np.linspace(top, bottom, 9))[:, 2] - floor_m
        assert (z.min() + 0.05) // height_m >= (z.max() - 0.05) // height_m
    for z in hole.at(cuts[1:-1])[:, 2] - floor_m:
        assert abs(z - height_m * round(z / height_m)) < 0.05
