import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from sqlalchemy import update
from typer.testing import CliRunner

from app.cli.main import cli
from app.domain.events import CLI
from app.errors import OrelightError
from app.ingest import past_imports
from app.store import tables
from tests.released import frozen

DIES_BEFORE_ITS_COMMIT = """
import os, pathlib, sys
from app import progress
from app.cli.common import the_site
from app.domain.events import CLI
from app.workspace.merging.merge import MergeOptions, merge
with the_site() as site:
    progress.committing = lambda: os._exit(9)
    merge(site, pathlib.Path(sys.argv[1]), MergeOptions(), CLI)
"""


def told(pit):
    return {each.subject: (each.kept, each.other) for each in pit.conflicts()}


def test_what_one_side_changed_wins_without_a_conflict_whatever_the_clocks_say(pits):
    north = pits.new()
    north.create("pit", cutoff_pct=0.3)
    first, second = north.scan("A", "pit", hole="DH1"), north.scan("B", "pit")
    north.correct(first, hole="DH2")
    north.void(second)
    with north.site.write() as connection:  # Its clock was a century ahead.
        connection.execute(update(tables.edits).values(at_ms=tables.edits.c.at_ms + 3e12))
    south = pits.new(backup=north.backup())
    south.correct(first, hole="DH3")
    south.unvoid(second)
    south.configure("pit", cutoff_pct=0.5)
    south.rename("pit", "Main")
    north.correct(first, sample_id="A1")
    north.configure("pit", repeats=4)

    assert north.merge(south).new_conflicts == 0
    assert [(m.campaign, m.sample_id, m.hole, m.void_reason) for m in north.measurements()] == [
        ("Main", "A1", "DH3", None),
        ("Main", "B", None, None),
    ]
    settings = north.site.campaign("Main").settings
    assert (settings.cutoff_pct, settings.repeats) == (0.5, 4)
    assert north.rows("samples")[0].folded_details == "dh3"


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_two_pits_join_and_a_person_settles_what_they_disagree_on(database, pits, request):
    south = pits.new()  # Its keys are the older ones, so the site's own rows change theirs.
    site = pits.new(request.getfixturevalue("postgres") if database == "postgres" else None)
    for pit, name, cutoff, hole, grade in (
        (south, "Pit", 0.4, "DH1", 1),
        (site, "pit", 0.6, "dh1", 2),
    ):
        pit.create(name)
        pit.configure(name, cutoff_pct=cutoff)
        pit.load("F_1", campaign=name)
        pit.scan("same", name, hole=hole)
        pit.assay("same", grade, name)
        pit.assay("F_1", 0.7, name)
        pit.scan("twice", name, hole=hole, from_m=grade)
        pit.create("trial", simulated=pit is site)
        pit.load(*["G_3", "G_4"][:grade], group_by="name")
    south.load("F_2", campaign="Pit")  # Its white reference corrects F_1 for drift.
    south.correct(south.measurements()[0].id, sample_id="renamed")
    model = site.activate(1, "pit")
    file, before = south.backup(), site.everything()

    preview = site.merge(file, dry_run=True)
    assert site.everything() == before
    south.merge(site)
    report = site.merge(file)
    assert (report.added, report.conflicts) == (preview.added, preview.conflicts)
    assert site.everything() == south.everything()
    assert not site.merge(file).brought_news
    assert report.to_rescore == {"pit": 6}
    assert site.site.campaign("pit").copper_model == model
    found = [m for m in site.measurements() if m.campaign == "pit"]
    assert sorted((m.sample_id, m.hole, m.lab_copper_pct, m.shared_id) for m in found) == [
        ("F_2", None, None, False),
        ("renamed", None, 0.7, False),
        *2 * [("same", "DH1", 2, False)],
        *2 * [("twice", "DH1", None, True)],
    ]
    listed = {(each.kind, each.kept, each.other): each for each in site.conflicts()}
    assert sorted(listed) == [
        ("assay", "2%", "1%"),
        ("campaign_name", "name: trial (2)", "name: trial"),
        ("same_scans", "2 scans: G_3.sig, G_4.sig", "1 scan: G_3.sig"),
        ("shared_id", *(f"hole: DH1, from (m): {m}" for m in (1, 2))),
        ("value", "cut-off (% Cu): 0.6", "cut-off (% Cu): 0.4"),
        ("value", "name: pit", "name: Pit"),
    ]

    for (kind, *_), each in listed.items():
        if kind == "campaign_name":
            with pytest.raises(OrelightError, match="already a campaign named 'trial'"):
                site.settle(each)
            site.settle(each, "kept")
        else:
            site.settle(each, **{"sample_id": "other"} if kind == "shared_id" else {})
    site.merge(file)
    south.merge(site)
    for pit in (site, south):
        assert pit.conflicts() == []
        assert pit.site.campaign("Pit").settings.cutoff_pct == 0.4
        live = [m for m in pit.measurements() if not m.void_reason]
        assert {m.lab_copper_pct for m in live if m.sample_id == "same"} == {1}
        assert not any(m.shared_id for m in live)
        assert [m.id for m in live if m.campaign == "default"] == [
            each.measurement_id for each in listed.values() if each.kind == "same_scans"
        ]


def test_the_setup_alone_goes_back_to_a_laptop(pits):
    site, laptop = pits.new(), pits.new()
    site.configure(cutoff_pct=0.5)
    laptop.configure(cutoff_pct=0.9, repeats=3)
    model = site.activate(1)
    site.register("R1,DH1,0,1", "R2,DH1,1,2")
    site.collar("DH1", 500_000)
    site.scan("R2")
    site.load("F_1")
    own = laptop.scan("R1")

    file = site.backup()
    laptop.merge(file, setup_only=True)
    campaign = laptop.site.campaign("default")
    assert campaign.copper_model == model
    assert (campaign.settings.cutoff_pct, campaign.settings.repeats) == (0.5, 3)
    assert told(laptop) == {"A setting": ("cut-off (% Cu): 0.5", "cut-off (% Cu): 0.9")}
    assert [(m.id, m.hole) for m in laptop.measurements()] == [(own, "DH1")]
    assert [each.name for each in laptop.rows("samples")] == ["R1", "R2"]
    assert laptop.rows("files") == []
    assert laptop.rows("hole_paths") == site.rows("hole_paths") != []
    assert not laptop.merge(file, setup_only=True).brought_news
    assert site.merge(laptop).new_conflicts == 1  # The laptop's, and no other.
    assert site.site.campaign("default").settings.cutoff_pct == 0.5
    assert len(site.rows("samples")) == 3


def test_a_backup_of_the_first_release_merges_whole(pits, tmp_path):
    file, site = frozen.backup_in(tmp_path), pits.new()
    # Only the laptop changed these from their defaults, so they are no conflict.
    with closing(sqlite3.connect(file)) as old, old:
        changes = '{"cutoff_pct": 0.3, "repeats": 4}'
        old.execute("PRAGMA user_version=0")
        old.execute(
            "UPDATE campaigns SET settings = json_patch(settings, ?) WHERE name = 'demo'", [changes]
        )
        old.execute(
            "INSERT INTO events SELECT id, id, '2026-01-01T00:00:00.000+00:00', 'cli', "
            "'campaign_configured', name, ? FROM campaigns WHERE name = 'demo'",
            [changes],
        )
    site.scan("mine")
    report = site.merge(file)
    restored = pits.new(backup=file)
    for name in ("measurements", "signals", "scans", "assays", "results", "files"):
        assert {*map(repr, restored.rows(name))} <= {*map(repr, site.rows(name))}, name
    assert report.added["measurements"] == len(restored.rows("measurements"))
    assert told(site) == {}
    assert site.rows("jobs") == site.rows("replies") == []
    assert not site.merge(file).brought_news
    assert not restored.merge(file).brought_news


def test_a_merge_that_is_killed_at_its_last_step_leaves_nothing(pits):
    site, south = pits.new(), pits.new()
    south.load("F_1")
    site.load("F_1", "F_2")
    before = site.everything()

    command = [sys.executable, "-c", DIES_BEFORE_ITS_COMMIT, south.backup()]
    assert subprocess.run(command, env=os.environ | site.env).returncode == 9
    assert site.everything() == before
    site.void(site.measurements()[0].id)
    assert [each.field for each in site.rows("edits")] == ["void_reason"]


def test_a_void_holds_for_the_same_scan_but_an_undone_import_does_not(pits):
    north, south = pits.new(), pits.new()
    north.load("A_1", "B_5")
    south.load("A_1")
    south.void(south.measurements()[0].id)
    south.load("B_5")
    past_imports.undo(south.site, south.rows("measurements")[1].import_id, CLI)
    north.merge(south)
    assert [(m.sample_id, bool(m.void_reason)) for m in north.measurements()] == [
        ("A_1", True),
        ("B_5", False),
        ("B_5", True),
    ]


def test_collars_in_two_grids_are_refused(pits):
    north, south = pits.new(), pits.new()
    north.collar("DH1", 500_000, crs="EPSG:32719")
    south.collar("DH2", 500_000, crs="EPSG:32718")
    with pytest.raises(OrelightError, match="EPSG:32718 and others in EPSG:32719") as refused:
        north.merge(south)
    assert refused.value.code == "other_crs"
    assert len(north.rows("holes")) == 1


def test_the_commands_tell_what_happened(pits, monkeypatch, tmp_path):
    north, south = pits.new(), pits.new()
    north.configure(cutoff_pct=0.6)
    south.configure(cutoff_pct=0.4)
    south.scan("A")
    for name, value in north.env.items():
        monkeypatch.setenv(name, value)

    def run(*arguments):
        done = CliRunner().invoke(cli, [*map(str, arguments)], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout

    file = south.backup()
    assert "nothing was changed" in run("merge", file, "--dry-run")
    assert "Added: samples 1, measurements 1" in run("merge", file)
    assert "has nothing new" in run("merge", file)
    listed = run("conflicts")
    assert "other  cut-off (% Cu): 0.6" in listed
    run("settle", re.search(r"id +(\w+)", listed)[1], "other")
    assert north.site.campaign("default").settings.cutoff_pct == 0.6
    assert "The last was made just now" in run("backups", "--folder", tmp_path)


def test_a_correction_made_in_the_first_release_stands_over_an_earlier_backup(pits, tmp_path):
    site = pits.new(backup=(file := frozen.backup_in(tmp_path)))
    (mended,) = (each for each in site.measurements() if each.sample_id == "SM-104")
    with closing(sqlite3.connect(file)) as earlier, earlier:
        earlier.execute("PRAGMA user_version=0")
        earlier.execute("DELETE FROM events WHERE subject = ?", [mended.id])
        earlier.execute("UPDATE measurements SET sample_id = 'SIM-104' WHERE id = ?", [mended.id])
    behind = pits.new(backup=file)
    assert behind.merge(site).new_conflicts == 0
    assert [m.sample_id for m in behind.measurements() if m.id == mended.id] == ["SM-104"]


def test_a_scan_that_was_corrected_for_drift_as_it_came_stays_corrected(pits):
    north, south = pits.new(), pits.new()
    north.load("F_1")
    south.load("F_1", "F_2")
    north.merge(south)
    (first,) = (each for each in north.measurements() if each.sample_id == "F_1")
    revisions = [row for row in north.rows("signals") if row.measurement_id == first.id]
    corrected = {row.revision: "drift" in (row.notes or "") for row in revisions}
    assert (first.revision, corrected) == (2, {1: False, 2: True})
