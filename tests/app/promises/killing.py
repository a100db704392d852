"""Killing a server under concurrent writes, and finding out what that cost."""

import itertools
import json
import random
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import numpy as np
from sqlalchemy import func, select

from app.store import schema
from app.store.tables import events, measurements, results, samples, scans, signals
from tests.app.promises.chores import Clerk
from tests.app.promises.stock import database, ok, scan_upload, sonar, spectrum
from tests.app.service import client, server_process, wait_for

KINDS = ("spectrum", "spectrum", "sonar", "file")
CLERKS = 4


class Writer:
    """Sends one write after another. One that got no answer is sent again under the same key."""

    def __init__(self, name, kind):
        self.name, self.kind = name, kind
        self.acknowledged = {}  # By sample id: the measurement's id and its numbers, where known.

    def write(self, api):
        number = len(self.acknowledged)
        sample_id = f"{self.name}-{number}"
        key = {"Idempotency-Key": sample_id}
        if self.kind == "file":
            report = ok(api.post("/api/v1/imports", files=scan_upload(sample_id), headers=key))
            assert report["imported"] + report["duplicates"] == 1, report
            self.acknowledged[sample_id] = None
            return
        if self.kind == "sonar":
            path, field, body = "sonar", "energies", sonar(sample_id)
        else:
            path, field, body = "spectra", "reflectance", spectrum(number, sample_id=sample_id)
        stored = ok(api.post(f"/api/v1/{path}", json=body, headers=key))
        self.acknowledged[sample_id] = stored["id"], np.array(body[field], "<f4").tobytes()


def kill_under_writes(env, log, kills, after_kill=lambda: None, seed=0):
    """Returns the number of acknowledged writes, and a count of each kind of fault found."""
    rng = random.Random(seed)
    writers = [Writer(f"w{number}", kind) for number, kind in enumerate(KINDS)]
    clerks = [Clerk(f"c{number}") for number in range(CLERKS)]
    for _ in range(kills):
        _one_life(env, log, writers + clerks, rng.uniform(0, 0.2))
        after_kill()
    with server_process(env, log) as api:
        for writer in writers + clerks:
            writer.write(api)
        while clerks[0].bags == 1:  # However few the kills, every kind of chore is checked.
            clerks[0].write(api)
        answered_otherwise = sum(clerk.send_all_again(api) for clerk in clerks)
    acknowledged = dict(itertools.chain(*(writer.acknowledged.items() for writer in writers)))
    chores = [chore for clerk in clerks for chore, _ in clerk.acknowledged if chore.method != "GET"]
    faults = _faults(env, acknowledged) + _faults_of_chores(env, chores)
    return len(acknowledged) + len(chores), faults + Counter(answered_otherwise=answered_otherwise)


def _write_until_cut_off(writer, url):
    with client(url) as api, suppress(httpx.TransportError):
        while True:
            writer.write(api)


def _one_life(env, log, writers, more_s):
    before = [len(writer.acknowledged) for writer in writers]
    with ThreadPoolExecutor(len(writers)) as pool, server_process(env, log) as api:
        runs = [pool.submit(_write_until_cut_off, writer, api.base_url) for writer in writers]
        wait_for(
            lambda: (
                any(run.done() for run in runs)
                or all(len(w.acknowledged) > n for w, n in zip(writers, before, strict=True))
            )
        )
        time.sleep(more_s)
        api.process.kill()
    for run in runs:
        run.result()


def _faults(env, acknowledged):
    with database(env) as opened, opened.snapshot() as connection:
        damage = schema.damage(connection)
        stored = connection.execute(
            select(measurements, samples.c.name.label("sample_id")).join(samples)
        ).all()
        numbers = dict(connection.execute(select(signals.c["measurement_id", "float32s"])).all())
        scored = set(connection.scalars(select(results.c.measurement_id)))
        with_file = set(connection.scalars(select(scans.c.measurement_id)))
    found = {row.sample_id: (row.id, numbers.get(row.id)) for row in stored}
    return +Counter(
        lost=len(acknowledged.keys() - found.keys()),
        changed=sum(sent not in (None, found.get(id_, sent)) for id_, sent in acknowledged.items()),
        duplicated=len(stored) - len(found),
        half_stored=sum(
            row.id not in numbers
            or row.id not in scored
            or (row.source == "file" and row.id not in with_file)
            for row in stored
        ),
        failed_integrity_checks=len(damage),
    )


def _faults_of_chores(env, chores):
    faults = Counter()
    with database(env) as opened, opened.snapshot() as connection:
        told = defaultdict(list)
        for event in connection.execute(select(events)):
            told[event.action].append(event.subject + json.dumps(event.detail))
        for chore in chores:
            if chore.action:
                rows = connection.scalar(select(func.count()).where(*chore.row))
                faults[f"{chore.action}_rows"] += rows != 1
                marked = sum(chore.mark in text for text in told[chore.action])
                faults[f"{chore.action}_events"] += marked != 1
    return +faults
