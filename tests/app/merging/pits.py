"""Laptops that work apart, each driven in this process."""

from contextlib import ExitStack
from functools import cache
from itertools import count

import numpy as np
from sqlalchemy import select

from app.calibration import activation, assays, dispatching, registry
from app.change import changing
from app.domain.campaign import NewCampaign, SettingsEdit
from app.domain.events import CLI
from app.domain.measurement import Signal
from app.domain.sample import Sample
from app.geology import collaring
from app.geology.hole_files import File, HoleOptions
from app.ingest import correcting, registering
from app.ingest.grouping import Grouping, SourceFile
from app.ingest.importing import import_files
from app.ingest.recording import NewMeasurement, record
from app.store import search, tables
from app.store.merging.rules import RULES
from app.workspace import backups, campaigns
from app.workspace.merging import settling
from app.workspace.merging.merge import MergeOptions, merge
from app.workspace.opening import open_site
from drivers.simulator.ore import simulate
from tests.app.api.user import assay_sheet, model_file, rock_file
from tests.app.service import environment, settings_of

_numbers = count()
_ore = cache(lambda: simulate(1, seed=1))
_file = cache(rock_file)


class Pits(ExitStack):
    def __init__(self, folder, opened_once):
        super().__init__()
        self.folder, self._opened_once = folder, opened_once

    def new(self, postgres=None, backup=None):
        env = environment(self.folder / f"pit-{next(_numbers)}")
        self._opened_once(env, postgres)
        if backup:
            backups.restore(settings_of(env), backup, replace=False)
        return Pit(self.enter_context(open_site(settings_of(env))), env, self.folder)


class Pit:
    def __init__(self, site, env, folder):
        self.site, self.env, self._folder = site, env, folder

    def backup(self):
        backups.back_up(self.site.settings, file := self._folder / f"{next(_numbers)}.backup")
        return file

    def merge(self, other, **options):
        file = other.backup() if isinstance(other, Pit) else other
        return merge(self.site, file, MergeOptions(**options), CLI)

    def rows(self, name):
        table = tables.metadata.tables[name]
        with self.site.read() as connection:
            return connection.execute(select(table).order_by(*table.primary_key)).all()

    def everything(self):
        """That travels, but for the record of the merges themselves."""
        names = [name for name, rule in RULES.items() if rule.rows != "stay"]
        found = {name: self.rows(name) for name in (*names, "aliases", "hole_paths")}
        return found | {"events": [e for e in found["events"] if e.action != "backup_merged"]}

    def measurements(self):
        with self.site.read() as connection:
            return [search.get(connection, row.id) for row in self.rows("measurements")]

    def conflicts(self):
        return settling.listed(self.site).items

    def settle(self, conflict, choice="other", **more):
        settling.settle(self.site, conflict.id, settling.Settlement(choice=choice, **more), CLI)

    def scan(self, sample_id, campaign="default", **details):
        grid, rows, _ = _ore()
        signal = Signal(grid, rows[0].astype(np.float32))
        new = NewMeasurement(Sample(sample_id=sample_id, **details), "spectrum", "api", signal)
        with changing(self.site, CLI) as change:
            record(change, change.campaign(campaign), [new])
        return new.id

    def load(self, *names, campaign="default", **grouping):
        """Instrument files, such as A_1: the number is the minute of the scan and its reference."""
        files = [
            SourceFile(f"{name}.sig", lambda at_s=60 * int(name[-1]): _file("rock", at_s + 9, at_s))
            for name in names
        ]
        import_files(self.site, campaign, files, Grouping(**grouping), CLI)

    def assay(self, sample_id, pct, campaign="default"):
        sheet, options = assay_sheet([sample_id], [pct]), assays.AssayOptions(replace=True)
        assays.import_assays(self.site, campaign, "lab.csv", sheet, options, CLI)

    def correct(self, id_, **fields):
        correcting.correct(self.site, id_, correcting.Correction(reason="typo", **fields), CLI)

    def move(self, id_, **where):
        correcting.move(self.site, id_, correcting.Move(reason="wrong bag", **where), CLI)

    def void(self, id_, reason="dust"):
        correcting.void(self.site, id_, correcting.Reasoned(reason=reason), CLI)

    def unvoid(self, id_):
        correcting.unvoid(self.site, id_, correcting.Reasoned(reason="clean"), CLI)

    def create(self, name, **settings):
        campaigns.create(self.site, NewCampaign(name=name, **settings), CLI)

    def rename(self, name, new):
        campaigns.rename(self.site, name, campaigns.NewName(name=new), CLI)

    def configure(self, campaign="default", **settings):
        campaigns.configure(self.site, campaign, SettingsEdit(**settings), CLI)

    def activate(self, seed, campaign="default"):
        model = registry.upload(self.site, model_file(seed=seed), f"model {seed}", CLI).id
        activation.activate(self.site, campaign, activation.Activation(model=model), CLI)
        return model

    def register(self, *rows, campaign="default"):
        table = "\n".join(["sample,hole,from,to", *rows]).encode()
        registering.load(self.site, campaign, "r.csv", table, registering.RegisterOptions(), CLI)

    def collar(self, hole, x, campaign="default", **options):
        file = File("collars.csv", f"hole,x,y,z,depth\n{hole},{x},7300000,900,50\n".encode())
        collaring.load(self.site, campaign, file, None, HoleOptions(**options), CLI)

    def dispatch(self, sample_id, campaign="default"):
        asked = dispatching.NewDispatch(samples=[{"sample_id": sample_id}])
        dispatching.send(self.site, campaign, asked, CLI)
