from hypothesis import given, settings
from hypothesis import strategies as st

from app.ingest.grouping import Grouping, SourceFile, grouped
from app.web.uploads import Folder, plan


def samples(names, grouping):
    groups = grouped([SourceFile(name, bytes) for name in names], grouping)
    return [(g.sample_id, [file.name for file in g.files]) for g in groups if not g.problem]


@settings(max_examples=300)
@given(
    counts=st.lists(st.integers(1, 10), min_size=1, max_size=6),
    grouping=st.sampled_from([Grouping(group_by="name"), Grouping(repeats=2), Grouping(repeats=3)]),
    step=st.integers(1, 4),
)
def test_pieces_in_any_batches_give_the_whole_folders_samples(counts, grouping, step):
    names = [f"S{stem}_{n:03}.sig" for stem, count in enumerate(counts) for n in range(count)]
    names += ["S0_WR_000.sig", "table.csv", "lib.sli", "lib.hdr"]
    planned = plan(Folder(names=names, **grouping.model_dump()))
    batches = [
        [name for piece in planned.pieces[start : start + step] for name in piece]
        for start in range(0, len(planned.pieces), step)
    ]
    uploaded = [sample for batch in batches for sample in samples(batch, grouping)]
    assert sorted(uploaded) == sorted(samples(names, grouping))
    assert ["lib.sli", "lib.hdr"] in planned.pieces
    sent = [name for batch in batches for name in batch]
    assert sorted(sent + [failure.file for failure in planned.failed]) == sorted(names)


def test_a_lone_note_is_reported_unless_it_is_part_of_a_folder(sqlite_api):
    def failed(**query):
        note = {"files": ("notes.txt", b"Rain all day.")}
        return sqlite_api.post("/api/v1/imports", files=note, params=query).json()["failed"]

    assert [each["file"] for each in failed()] == ["notes.txt"]
    assert failed(from_folder=True) == []
