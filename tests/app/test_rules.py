"""Properties of the small rules that the use cases rest on."""

import csv
import io

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from app.acquisition.series import following
from app.csv_text import csv_line, write_spectra
from app.ingest.grouping import Grouping, SourceFile, grouped
from drivers.formats.table import read_table


@given(st.text(max_size=5), st.integers(0, 10**6), st.integers(1, 8), st.sampled_from(["", "a"]))
def test_the_next_id_counts_on_and_keeps_its_width(start, number, width, end):
    assert following(f"{start}-{number:0{width}}{end}") == f"{start}-{number + 1:0{width}}{end}"
    assert following(f"bag {end}") is None


@given(
    st.sets(st.tuples(st.sampled_from("xy"), st.sampled_from("abc"), st.integers(0, 12))),
    st.sampled_from([None, "name"]),
    st.none() | st.integers(1, 4),
    st.randoms(),
)
def test_a_group_is_a_run_of_one_series_and_no_file_is_lost(files, group_by, repeats, random):
    facts = {f"{folder}/{name}_{n}.sig": (folder, name, n) for folder, name, n in files}
    sources = [SourceFile(name, bytes) for name in random.sample(sorted(facts), len(facts))]
    groups = grouped(sources, Grouping(group_by=group_by, repeats=repeats))
    assert sorted(source.name for group in groups for source in group.files) == sorted(facts)
    for group in (group for group in groups if not group.problem):
        own = [facts[source.name] for source in group.files]
        beside = sorted(each for each in files if each[0] == own[0][0])
        first = beside.index(own[0])
        assert own == beside[first : first + len(own)]
        assert len(own) == (repeats or 1) or (group_by and not repeats)
        if group_by or len({name for _, name, _ in beside}) < len(beside):
            assert len({name for _, name, _ in own}) == 1


def test_a_series_that_cannot_be_one_samples_repeats_is_refused():
    for names in (["a_1.sig", "a_2.sig"] * 2, [f"day_{n}.sig" for n in range(101)]):
        (group,) = grouped([SourceFile(name, bytes) for name in names], Grouping(group_by="name"))
        assert group.problem


@given(st.lists(st.text(st.characters(codec="utf-8", min_codepoint=1)), min_size=2))
@example(["\t=1+2", "\r=1+2", "\n @A1", " plain"])
def test_text_comes_back_from_csv_unchanged_but_for_the_guard(cells):
    (read,) = csv.reader(io.StringIO(csv_line(cells).decode(), newline=""))
    for cell, written in zip(cells, read, strict=True):
        could_run = cell.lstrip().startswith(tuple("=+-@")) or cell.startswith(("\t", "\r"))
        assert written == "'" * could_run + cell


@given(
    st.text('=+-@A7é,";', min_size=1, max_size=6),
    arrays(np.float32, 12, elements=st.floats(-4, 65_536, width=32)),
    st.sets(st.integers(0, 11), max_size=3),
)
def test_a_table_of_spectra_reads_back_exactly(id_, values, gaps):
    grid, out = np.arange(400.5, 412), io.BytesIO()
    values[list(gaps)] = np.nan
    write_spectra(["id"], grid, [(["first"], np.ones(12)), ([id_], values)], out)
    table = read_table("spectra.csv", out.getvalue())
    assert table.ids == ("first", id_)
    np.testing.assert_array_equal(table.wavelengths_nm, grid)
    np.testing.assert_array_equal(table.values[1].astype(np.float32), values)
