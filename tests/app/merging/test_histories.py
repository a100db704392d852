"""Random work on two laptops, merged in both orders."""

import os
from collections import Counter
from contextlib import suppress
from random import Random

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from app.calibration import dispatching
from app.calibration.assay_mending import Withdrawal, withdraw
from app.domain.events import CLI
from app.errors import OrelightError
from app.geology import intervals
from app.ingest import past_imports, registering
from app.workspace import campaigns
from tests.app.merging.pits import Pits

HISTORIES = int(os.environ.get("ORELIGHT_MERGE_HISTORIES", "2"))
IDS, HOLES, NAMES = ("A", "B", "A_1"), ("DH1", "dh1", "DH2"), ("north", "North", "south")
DETAILS = ({}, {}, {"hole": "DH1"}, {"hole": "dh1", "from_m": 1}, {"hole": "DH2"}, {"notes": "wet"})
FILES = (["A_1"], ["A_2"], ["B_3"], ["B_1"], ["A_1", "A_2"])


def work(pit, dice, steps):
    pick = dice.choice

    def campaign():
        real = [each.name for each in campaigns.every(pit.site) if not each.simulated]
        return pick(["default", *real])

    def any_of(table, column="id"):
        return pick([getattr(row, column) or "none" for row in pit.rows(table)] or ["none"])

    def measurement():
        return any_of("measurements")

    def choose():
        for row in pit.rows("measurements")[-1:]:
            intervals.choose(pit.site, row.sample_key, intervals.Choice(measurement=row.id), CLI)

    def settle():
        for each in pit.conflicts()[:2]:
            new_id = {"sample_id": pick(IDS) + "2"} if each.kind == "shared_id" else {}
            pit.settle(each, **new_id) if dice.random() < 0.7 else pit.settle(each, "kept")

    corrections = (*DETAILS[2:], {"hole": None}, {"purpose": "blank"}, {"purpose": "duplicate"})
    kinds = [
        *2 * [lambda: pit.scan(pick(IDS), campaign(), **pick(DETAILS))],
        *2 * [lambda: pit.load(*pick(FILES), campaign=campaign(), group_by="name")],
        *2 * [lambda: pit.correct(measurement(), **pick(corrections))],
        *2 * [lambda: pit.assay(pick(IDS), pick((0.5, 1.5)), campaign())],
        lambda: pit.correct(measurement(), sample_id=pick(IDS)),
        lambda: pit.move(measurement(), sample_id=pick(IDS), campaign=campaign()),
        lambda: pit.void(measurement(), pick(("dust", "wet"))),
        lambda: pit.unvoid(measurement()),
        lambda: pit.create(pick(NAMES), simulated=dice.random() < 0.2, repeats=pick((10, 5))),
        lambda: pit.rename(campaign(), pick(NAMES)),
        lambda: pit.configure(campaign(), cutoff_pct=pick((None, 0.4, 0.6))),
        lambda: pit.configure(campaign(), standards={pick("XY"): pick((1, 2))}),
        lambda: pit.configure(campaign(), cuts_nm=pick((None, (985, 1895)))),
        lambda: pit.activate(pick((1, 2)), campaign()),
        lambda: pit.register(f"{pick(IDS)},{pick(HOLES)},1,{pick('23')}", campaign=campaign()),
        lambda: registering.clear(pit.site, campaign(), CLI),
        lambda: pit.collar(pick(HOLES), pick((100, 200)), campaign()),
        lambda: pit.dispatch(pick(IDS), campaign()),
        lambda: dispatching.cancel(pit.site, campaign(), any_of("dispatches"), CLI),
        lambda: withdraw(pit.site, any_of("assays"), Withdrawal(reason="swapped"), CLI),
        lambda: past_imports.undo(pit.site, any_of("measurements", "import_id"), CLI),
        lambda: campaigns.archive(pit.site, campaign(), dice.random() < 0.5, CLI),
        choose,
        settle,
    ]
    for _ in range(steps):
        with suppress(OrelightError):
            pick(kinds)()


def differences(one, other):
    return [
        (name, side, row)
        for name in one
        for side, (own, rest) in enumerate(((one, other), (other, one)))
        for row in own[name]
        if row not in rest[name]
    ]


def check_sound(pit, *sources):
    rows = pit.everything()
    became = {row.id: row.became for row in rows["aliases"]}
    for name in ("campaigns", "samples", "measurements", "assays", "models", "files", "events"):
        had = {became.get(row.id, row.id) for source in sources for row in source[name]}
        assert had == {row.id for row in rows[name]}, name
    assert {s.digest for s in rows["scans"]} == {s.digest for x in sources for s in x["scans"]}
    measurements, samples = ({row.id: row for row in rows[n]} for n in ("measurements", "samples"))
    for row in (*measurements.values(), *rows["assays"]):
        assert samples[row.sample_key].campaign_id == row.campaign_id
    shown = [(r.measurement_id, r.revision) for r in rows["results"] if r.shown]
    assert sorted(shown) == [(row.id, row.revision) for row in measurements.values()]
    assert len({row[:2] for row in rows["minerals"]}) == len(rows["minerals"])
    owners = ((measurements[scan.measurement_id], scan.digest) for scan in rows["scans"])
    stored = Counter((row.campaign_id, digest) for row, digest in owners if not row.void_reason)
    assert set(stored.values()) <= {1}


@settings(
    max_examples=HISTORIES,
    derandomize=True,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(seed=st.integers(1))
def test_either_order_ends_the_same_and_merging_again_changes_nothing(seed, tmp_path, opened_once):
    dice = Random(seed)
    with Pits(tmp_path, opened_once) as pits:
        work(north := pits.new(), dice, dice.choice((0, 10)))
        south = pits.new(backup=north.backup())
        for _ in range(2):
            for pit in (north, south):
                work(pit, dice, 20)
            before = north.everything(), south.everything()
            files = north.backup(), south.backup()
            # Half of the time the south pit goes on without hearing of the merge.
            twin = south if dice.random() < 0.5 else pits.new(backup=files[1])
            north.merge(files[1])
            twin.merge(files[0])
            merged = north.everything()
            check_sound(north, *before)
            assert differences(twin.everything(), merged) == []
            for file in files:
                again = north.merge(file)
                assert differences(north.everything(), merged) == []
                assert not again.brought_news
