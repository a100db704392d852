import pytest

from drivers.errors import FileFormatError
from drivers.formats.sonar import SonarRow, read_sonar_row

ENERGIES = tuple(band / 100 for band in range(60))
CELLS = [f"{energy:.4f}" for energy in ENERGIES]


@pytest.mark.parametrize(
    ("separator", "mark"),
    [(",", "."), (", ", "."), ("\t", ","), (";", ","), (" ", ","), ("\r\n", "."), ("|", ".")],
)
@pytest.mark.parametrize(
    ("before", "after", "sample_id", "label"),
    [
        ([], [], None, None),
        ([], ["M"], None, "metal"),
        (["S7", "R", "train"], [], "S7", "rock"),
        (["17"], ['"Rock"'], "17", "rock"),
    ],
)
def test_a_pasted_row(separator, mark, before, after, sample_id, label):
    text = separator.join([*before, *CELLS, *after]).replace(".", mark)
    assert read_sonar_row(text + "\n") == SonarRow(sample_id, ENERGIES, label)


def test_headings_may_come_with_it():
    headings = ",".join(f"band_{band}" for band in range(60))
    assert read_sonar_row(f"id,{headings}\nS7,{','.join(CELLS)}").sample_id == "S7"


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (CELLS[1:], "has 59"),
        ([*CELLS, "0.5"], "has 61"),
        (["-0.1", *CELLS[1:]], "negative"),
        ([], "has 0"),
        (["S1", *CELLS, "R\nS2", *CELLS, "M"], "more than one"),
    ],
)
def test_what_is_no_return_is_refused(cells, cause):
    with pytest.raises(FileFormatError, match=cause):
        read_sonar_row(",".join(cells))
