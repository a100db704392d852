"""Several methods, repeats and slipped columns in assay sheets."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.drivers.files import choice, copper, sheet_of

WIDE = ",ICP,OG62\nSAMPLE,Cu,Cu\nDESCRIPTION,ppm,%\n"


@pytest.mark.parametrize(
    ("cells", "grade"),
    [
        (">10000,2.5", "2.5"),
        ("10000,2.5", "2.5"),
        ("10000,", ">1"),
        (">10000,", ">1"),
        (">10000,>40", ">40"),
        (">10000,NSS", ">1"),
        (">10000,0.98", "0.98"),
        ("9700,0.99", "0.99"),
        ("412,0.04", "0.0412"),
        ("12,<0.01", "0.0012"),
        ("<1,<0.01", "<0.0001"),
    ],
)
def test_methods_are_merged_alike_in_wide_and_long_sheets(cells, grade):
    trace, ore = cells.split(",")
    long = f"ID,Element,Result,Unit,Method\nA1,Cu,{trace},ppm,ICP\nA1,Cu,{ore},%,OG62\n"
    assert copper(f"{WIDE}A1,{cells}\n") == copper(long) == {"A1": grade}


def test_a_round_number_is_a_cap_only_at_the_top_of_its_column():
    assert copper("ID,Cu ppm\nA1,10000\nA2,12000\n") == {"A1": "1", "A2": "1.2"}
    assert copper("ID,Cu %\nA1,1\nA2,0.5\n") == {"A1": "1", "A2": "0.5"}
    assert copper("ID,Cu %\nUpper limit,2\nA1,2\n") == {"A1": ">2"}
    assert copper("ID,Cu ppm,Cu %\nA1,5000,3\nA2,5000,\n") == {"A1": "3", "A2": ">0.5"}


def test_one_method_can_be_chosen():
    assert copper(f"{WIDE}A1,>10000,1.5\n", copper_column="cu icp ppm") == {"A1": ">1"}


@pytest.mark.parametrize("cells", [">10000,0.3", "412,2.5"])
def test_methods_that_disagree_give_no_grade(cells):
    (sample,) = sheet_of(f"{WIDE}A1,{cells}\n").samples
    assert not sample.best
    assert "disagree" in sample.why_no("Cu")


@pytest.mark.parametrize(
    "rows",
    [
        "A1,Core,0.5\nA1,Core,0.6",
        "A1,REP,0.6\nA1,Core,0.5",
        "A1,,0.5\nA1 Dup,,0.6",
        "A1 Dup,,0.6\nA1 Orig,,0.5",
        "A1,,0.5\n*REP A1,,0.6",
        "A1,,0.5\nA1 (R),,0.6",
        "A1,Core,0.5\nPulp Duplicates\nA1,Core,0.5\nA1,REP,0.6\nBlanks\nBLK,BLK,0",
    ],
)
def test_the_original_is_the_grade_and_the_repeat_a_check(rows):
    (sample,) = (s for s in sheet_of(f"Sample,Type,Cu %\n{rows}\n").samples if not s.lab_control)
    assert (sample.lab_id, sample.best["Cu"].value_pct) == ("A1", 0.5)
    assert [result.value_pct for result in sample.results if result.repeat] == [0.6]


def test_a_column_of_repeats():
    (sample,) = sheet_of("ID,Cu-Rp1 %,Cu %\nA1,0.6,0.5\n").samples
    assert {result.value_pct: result.repeat for result in sample.results} == {0.5: False, 0.6: True}


def test_a_sites_own_duplicate_keeps_its_grade():
    text = "Sample,Type,Cu %\nA1,Core,0.5\nA1-DUP,DUP,0.6\nA3,DUP,0.7\n"
    assert copper(text, is_sample="A1-DUP".__eq__) == {"A1": "0.5", "A1-DUP": "0.6", "A3": "0.7"}


def test_a_sample_below_the_laboratorys_standards_is_no_standard():
    text = "Sample,Cu %\nA1,0.5\nStandards\nS7,2\nA2,0.6\n"
    assert copper(text, is_sample="A2".__eq__) == {"A1": "0.5", "A2": "0.6"}


def test_one_id_on_two_intervals_has_no_grade():
    assert copper("Sample,Hole,From,To,Cu %\nA1,H,0,1,1\nA1,H,1,2,2\nA2,H,2,3,3\n") == {"A2": "3"}


@pytest.mark.parametrize(
    "text",
    [
        "ID,Cu_pXRF_ppm\nA1,5000",
        "ID,Element,Value,Unit,Method\nA1,Cu,5000,ppm,Handheld XRF",
        "Reading No,Units,SAMPLE,Cu,Cu Error,Fe,Fe Error\n7,ppm,A1,5000,40,9,1",
        ",Portable XRF,\nID,Fe,Cu\n,%,%\nA1,1,0.5",
    ],
)
def test_handheld_values_are_no_grades(text):
    (sample,) = sheet_of(text).samples
    assert not sample.best
    assert [(r.value_pct, r.handheld) for r in sample.results if r.analyte == "Cu"] == [(0.5, True)]


def test_a_laboratorys_xrf_is_a_grade():
    assert copper("Lab against pXRF\nID,Cu %,Cu pXRF %\nA1,2,0.5\n") == {"A1": "2"}
    assert copper(",ME-XRF15,pXRF\nID,Cu,Cu\n,%,%\nA1,2,0.5\n") == {"A1": "2"}


def core(seed, rows=24):
    """Ag, Cu and Zn in ppm and Fe in percent, with an ore zone a hundred times richer."""
    values = [1, 900, 4, 120] * np.random.default_rng(seed).lognormal(0, 0.3, (rows, 4))
    values[:, :2] *= np.where(np.arange(rows) // 6 == 2, 1, 0.01)[:, None] * [30, 10]
    return [[f"{value:.2f}" for value in row] for row in values]


def certificate(rows):
    lines = (",".join([f"A{number}", *row]) for number, row in enumerate(rows))
    return "\n".join(["Sample,Ag ppm,Cu ppm,Fe %,Zn ppm", *lines])


@given(st.integers(0, 10**6))
def test_an_ore_zone_is_not_questioned(seed):
    assert len(copper(certificate(core(seed)))) == 24


@pytest.mark.parametrize("slip", [lambda row: [*row[1:], ""], lambda row: ["", *row[:-1]]])
def test_slipped_columns_are_questioned(slip):
    rows = core(1, 12)
    text = certificate([*rows[:8], *map(slip, rows[8:])])
    assert choice(sheet_of, text) == ("jumps", ("accept",))
    assert len(copper(text, jumps="accept")) == 12


def test_percent_under_a_heading_of_ppm_is_questioned():
    cells = [4100, 3800, 9000, 2500, 0.4, 0.7, 0.2]
    text = "ID,Cu ppm\n" + "".join(f"A{number},{cell}\n" for number, cell in enumerate(cells))
    assert choice(sheet_of, text)[0] == "jumps"
