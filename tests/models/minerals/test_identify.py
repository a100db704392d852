import subprocess
import sys
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.mineral_sets import without
from models.errors import SpectrumError
from models.minerals import scalars
from models.minerals.identify import COLUMNS, STATUSES, identify
from models.minerals.library import GROUPS, shipped
from models.minerals.resampling import BANDS_NM
from scripts.build_mineral_library import specimen_of
from tests.models.minerals.spectra import CALCITE, KAOLINITE, MUSCOVITE, NM, between, rock, usgs

WATER = between(1345, 1450) | between(1800, 1950)


def one(spectrum, nm=NM):
    [answer] = identify(nm, spectrum)
    return answer


def noise(size, seed=0):
    return np.random.default_rng(seed).normal(0, size, len(NM))


@pytest.mark.parametrize(
    ("spectrum", "group"),
    [(KAOLINITE, "kaolin"), (CALCITE, "carbonate"), (MUSCOVITE, "white_mica")],
)
def test_a_mineral_is_named_however_it_was_recorded(spectrum, group):
    recordings = {
        "plain": (spectrum, NM),
        "percent": (spectrum * 100, NM),
        "tilted": (spectrum * NM / 2500, NM),
        "coarse": (spectrum[::8], NM[::8]),
        "infrared alone": (spectrum[NM > 2000], NM[NM > 2000]),
        "no water columns": (spectrum[~WATER], NM[~WATER]),
        "water blank": (np.where(WATER, np.nan, spectrum), NM),
        "water zero": (np.where(WATER, 0, spectrum), NM),
        "water one": (np.where(WATER, 1, spectrum), NM),
        "water noise": (spectrum + WATER * noise(0.3) + noise(0.002, 1), NM),
        "dropouts": (np.where(noise(1) > 1, np.nan, spectrum), NM),
    }
    found = {how: one(*recording).group_1 for how, recording in recordings.items()}
    assert found == dict.fromkeys(recordings, group)


def test_the_scalars_fill_the_columns_of_their_names():
    assert COLUMNS[COLUMNS.index("iron_oxide") + 1 : -1] == scalars.NAMES


def test_shares_follow_the_mixture():
    mica, calcite = usgs("Muscovite_GDS113"), usgs("Calcite_WS272")
    more, less = (one(mica**part * calcite ** (1 - part)) for part in (0.5, 0.15))
    assert (more.mineral_1, more.mineral_2) == ("muscovite", "calcite")
    assert (less.mineral_1, less.mineral_2) == ("calcite", "muscovite")
    assert more.share_1 + more.share_2 == pytest.approx(1) and more.fit > 0.99
    assert (one(mica).share_1, one(mica).mineral_2) == (1, None)


def test_a_specimen_that_the_library_lacks_gets_a_hint_and_no_second_mineral():
    hints = 0
    for source, row in zip(shipped().sources, shipped().reflectance, strict=True):
        if source.startswith("USGS Kaolinite") and "solid" not in source:
            [answer] = identify(BANDS_NM, row, without(specimen_of(source.removeprefix("USGS "))))
            assert answer.group_2 is None, source
            hints += "may also be" in (answer.note or "")
    assert hints


def test_wet_rock_keeps_its_mineral():
    wet = one(KAOLINITE * rock((1450, 50, 0.35), (1940, 60, 0.6), (2550, 150, 0.5)))
    assert wet.group_1 == "kaolin" and wet.water_index > 0.3 > one(KAOLINITE).water_index


def test_plain_rock_is_featureless_however_noisy():
    rows = [rock(level=0.06) + noise(size, seed) for size in (0, 0.001, 0.004) for seed in range(9)]
    answers = identify(NM, np.array(rows))
    assert {(a.status, a.mineral_1, a.iron_oxide, a.w2200_nm) for a in answers} == {
        ("featureless", None, None, None)
    }


def test_what_is_not_a_known_mineral_gets_no_name():
    leaf = np.interp(NM, [500, 550, 680, 750, 2500], [0.04, 0.1, 0.04, 0.5, 0.2])
    for spectrum in (leaf, usgs("Plywood"), usgs("Plastic_HDPE")):
        assert set(astuple(one(spectrum))[:-1]) == {"not_rock", None}
    assert one(rock((1600, 10, 0.4), (2080, 8, 0.4))).status == "unidentified"
    assert "datolite" in one(usgs("Datolite")).note


def test_a_range_without_the_bands_is_not_called_featureless():
    for known in (NM < 1000, ~between(2190, 2230), NM < 0):
        answer = one(np.where(known, KAOLINITE, np.nan))
        assert (answer.status, answer.d2200) == ("unidentified", None)
        assert "2100 to 2360 nm" in answer.note


@pytest.mark.parametrize("mineral", ["Malachite", "Azurite", "Chrysocolla"])
def test_copper_shows_alone_beside_clay_and_by_colour_alone(mineral):
    copper = usgs(mineral)
    assert (one(copper).group_1, one(copper).mineral_1) == ("copper", mineral.lower())
    stained = one(KAOLINITE * copper**0.2)
    assert {stained.group_1, stained.group_2} == {"copper", "kaolin"}
    assert one(copper[NM < 1050], NM[NM < 1050]).mineral_1 == mineral.lower()


def test_green_silicates_are_not_copper():
    for name in ("Clinochlore_Fe", "Actinolite", "Antigorite", "Epidote", "Hornblende"):
        answer = one(usgs(name))
        assert answer.status == "ok" and "copper" not in (answer.group_1, answer.group_2)


@pytest.mark.parametrize(
    ("edge_nm", "band_nm", "oxide"),
    [(535, 920, "goethite"), (580, 870, "hematite"), (535, 1050, None)],
)
def test_iron_oxides_are_told_by_their_edge_and_band(edge_nm, band_nm, oxide):
    edge = 0.25 + 0.75 / (1 + np.exp((edge_nm - NM) / 20))
    answer = one(edge * rock((band_nm, 90, 0.25)) * (1 + (NM.clip(0, 760) - 600) / 1000))
    assert (answer.status, answer.iron_oxide) == ("featureless", oxide)


@pytest.mark.parametrize(
    ("near", "centre_nm"), [(2200, 2166), (2200, 2209.3), (2250, 2255), (2330, 2338.6)]
)
def test_a_band_is_placed_between_the_samples(near, centre_nm):
    answer = one(rock((centre_nm, 10, 0.2)) * NM / 2500)
    assert getattr(answer, f"w{near}_nm") == pytest.approx(centre_nm, abs=0.3)
    assert getattr(answer, f"d{near}") == pytest.approx(0.2, abs=0.01)
    assert [answer.w2200_nm, answer.w2250_nm, answer.w2330_nm].count(None) == 2


def test_the_indices_are_depths():
    answer = one(rock((900, 40, 0.3), (1980, 40, 0.2)))
    assert (answer.iron_oxide_index, answer.water_index) == pytest.approx((0.3, 0.2), abs=0.005)


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
@given(
    st.integers(0, 2150),
    st.integers(1, 900),
    st.sampled_from([np.nan, np.inf, -np.inf, 0, -1e34, 1e300, 1e-5, 800]),
    st.sampled_from([1, 3, 10, 30]),
)
def test_any_damage_gives_a_sound_answer_that_ignores_its_neighbours(start, length, fill, step):
    damaged = KAOLINITE.copy()
    damaged[start : start + length] = fill
    alone = one(damaged[::step], NM[::step])
    beside = identify(NM[::step], np.array([CALCITE, damaged])[:, ::step])[1]
    for ours, theirs in zip(astuple(alone), astuple(beside), strict=True):
        assert ours == theirs or ours == pytest.approx(theirs, abs=0.011, rel=1e-4)
    assert alone.status in STATUSES and (alone.status == "ok") == (alone.group_1 in GROUPS)
    assert all(np.isfinite(cell) for cell in astuple(alone) if isinstance(cell, float))


def test_many_rows_keep_their_order_and_are_left_unchanged():
    rows = np.array([KAOLINITE, CALCITE, np.where(WATER, np.nan, MUSCOVITE)] * 50)
    before = rows.copy()
    assert [a.group_1 for a in identify(NM, rows)] == ["kaolin", "carbonate", "white_mica"] * 50
    np.testing.assert_array_equal(rows, before)
    assert identify(NM, rows[:0]) == []


def test_a_wrong_grid_is_refused():
    with pytest.raises(SpectrumError, match="out of order"):
        identify(NM[::-1], KAOLINITE)
    with pytest.raises(SpectrumError, match="2150 wavelengths for spectra of 2151"):
        identify(NM[1:], KAOLINITE)


def test_it_needs_no_heavy_library():
    code = "import sys, models.minerals.overlay; print({'scipy', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
