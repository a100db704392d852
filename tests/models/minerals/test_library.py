import numpy as np
import pytest

from models.errors import SpectrumError
from models.minerals.identify import identify, version
from models.minerals.library import GROUPS, Reference, shipped
from models.minerals.overlay import best_matches, remove_continuum
from tests.models.minerals.spectra import CALCITE, KAOLINITE, NM, between, rock, usgs

ODD = rock((1600, 10, 0.4), (2080, 8, 0.4))


def test_every_group_is_shipped():
    assert set(GROUPS) < set(shipped().groups)


def test_a_site_adds_a_mineral_even_from_a_sunlit_scan():
    sunlit = np.where(between(1800, 1950), np.nan, ODD)
    library = shipped().extended([Reference("pit clay", "other_aloh", NM, sunlit)])
    [answer] = identify(NM, ODD**0.5, library)
    assert (answer.mineral_1, answer.group_1) == ("pit clay", "other_aloh")
    assert best_matches(NM, ODD, library)[0].source == "site"
    assert identify(NM, ODD)[0].status == "unidentified"


def test_a_site_teaches_what_is_not_rock():
    library = shipped().extended([Reference("our chip tray", "not_rock", NM, ODD)])
    assert identify(NM, ODD, library)[0].note == "It looks like our chip tray."


def test_the_version_follows_the_content_and_not_the_order():
    a, b = Reference("a", "kaolin", NM, ODD), Reference("b", "carbonate", NM, CALCITE)
    changed = Reference("a", "kaolin", NM, KAOLINITE)
    versions = [version(shipped().extended(added)) for added in ([], [a], [changed], [a, b])]
    assert len(set(versions)) == 4 and versions[0] == version()
    assert version(shipped().extended([b, a])) == versions[3]


@pytest.mark.parametrize(
    ("reference", "cause"),
    [
        (Reference(" ", "kaolin", NM, ODD), "needs a name"),
        (Reference("x", "clay", NM, ODD), "'clay' is not a group"),
        (Reference("x", "kaolin", NM[:600], ODD[:600]), "2100 to 2360 nm"),
        (Reference("x", "kaolin", NM, rock()), "no clear absorption band"),
    ],
)
def test_a_bad_reference_is_refused(reference, cause):
    with pytest.raises(SpectrumError, match=cause):
        shipped().extended([reference])


def test_the_overlay_starts_with_the_minerals_that_were_named():
    mixed = np.sqrt(usgs("Muscovite_GDS113") * usgs("Calcite_WS272"))
    matches = best_matches(NM, mixed)
    assert [match.name for match in matches[:2]] == ["muscovite", "calcite"]
    assert len({match.name for match in matches}) == 3
    assert best_matches(NM[:600], mixed[:600]) == []


def test_continuum_removal_leaves_the_bands_and_the_gaps():
    spectrum = rock((2200, 15, 0.3)) * (1 - ((NM - 1400) / 2000) ** 2)
    nm, removed = remove_continuum(NM, np.where(between(1800, 1950), np.nan, spectrum))
    assert np.interp([900, 1600, 2200], nm, removed) == pytest.approx([1, 1, 0.7], abs=0.005)
    assert np.isnan(removed[nm == 1900]).all() and np.nanmax(removed) <= 1 + 1e-6
    assert np.isnan(remove_continuum(NM[:600], spectrum[:600], (2000, 2500))[1]).all()
