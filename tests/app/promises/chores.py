"""The writes of a day's work on one bag, each with the event and the row that it must leave."""

from dataclasses import dataclass
from typing import Any

from app.store.tables import assays, dispatches, holes, measurements, samples, users
from tests.app.promises.stock import ok, scan_upload, spectrum

DEMO, ADMIN_DEMO = "campaigns/demo", "admin/campaigns/demo"


@dataclass(frozen=True)
class Chore:
    method: str
    path: str
    body: dict[str, Any]
    action: str | None = None
    """That of its one event."""
    mark: str = ""
    """Text that this event holds, and no other of the same action."""
    row: tuple[Any, ...] = ()
    """Conditions that exactly one row meets from then on."""

    def send(self, api, key):
        headers = {"Idempotency-Key": key}
        return api.request(self.method, f"/api/v1/{self.path}", headers=headers, **self.body)


def _sheet(field, tag, text):
    return {"files": {field: (f"{tag}.csv", text.encode())}}


def _json(**body):
    return {"json": body}


def one_bag(tag, number):
    """Yields each chore, and is sent its answer. No `tag` may be part of another."""
    bag, moved, hole = f"{tag}-bag", f"{tag}-moved", f"{tag}-hole"
    of_bag = assays.c.sample_key == samples.c.id, samples.c.name == bag

    collar = f"hole,x,y,z,azimuth,dip,depth\n{hole},{1000 + number},2000,300,0,-90,10"
    row = (holes.c.name == hole, holes.c.x == 1000 + number)
    yield Chore(
        "POST", f"{ADMIN_DEMO}/holes", _sheet("collars", tag, collar), "holes_loaded", tag, row
    )

    sheet = _sheet("file", tag, f"id,hole,from,to\n{bag},{hole},0,2")
    row = (samples.c.name == bag, samples.c.to_m == 2)
    yield Chore("POST", f"{DEMO}/register", sheet, "register_loaded", tag, row)

    id_ = (yield Chore("POST", "spectra", _json(**spectrum(number, sample_id=bag))))["id"]
    scan, this = f"measurements/{id_}", measurements.c.id == id_
    row = (samples.c.name == bag, samples.c.notes == tag)
    yield Chore("PATCH", scan, _json(reason=tag, notes=tag), "measurement_corrected", tag, row)

    body, row = _json(name=tag, samples=[{"sample_id": bag}]), (dispatches.c.name == tag,)
    yield Chore("POST", f"{DEMO}/dispatches", body, "dispatch_sent", tag, row)

    sheet = _sheet("file", tag, f"id,Cu (%)\n{bag},0.5")
    row = (*of_bag, assays.c.value_pct == 0.5)
    yield Chore("POST", f"{ADMIN_DEMO}/assays", sheet, "assays_imported", tag, row)

    (assay,) = (yield Chore("GET", f"{DEMO}/assays?sample_id={bag}", {}))["assays"]
    body, row = _json(reason=tag, value=0.75, unit="pct"), (*of_bag, assays.c.value_pct == 0.75)
    yield Chore("POST", f"admin/assays/{assay['id']}/correct", body, "assay_corrected", tag, row)

    row = (this, measurements.c.sample_key == samples.c.id, samples.c.name == moved)
    body = _json(reason=tag, sample_id=moved)
    yield Chore("POST", f"{scan}/move", body, "measurement_moved", tag, row)

    row = (this, measurements.c.void_reason == tag)
    yield Chore("POST", f"{scan}/void", _json(reason=tag), "measurement_voided", tag, row)

    yield Chore("POST", "admin/users", _json(name=tag), "user_added", tag, (users.c.name == tag,))
    row = (users.c.name == tag, users.c.removed_at.is_not(None))
    yield Chore("DELETE", f"admin/users/{tag}", {}, "user_removed", tag, row)

    file = f"{tag}-file"
    report = yield Chore("POST", "imports", {"files": scan_upload(file)})
    id_ = report["import_id"]
    if report["duplicates"]:  # A kill came before the answer, so the scan is the first try's.
        listed = yield Chore("GET", "imports?limit=1000", {})
        (id_,) = (each["id"] for each in listed if each["in_use"] and file in each["name"])
    row = (measurements.c.sample_key == samples.c.id, samples.c.name == file)
    row += (measurements.c.void_reason.is_not(None),)
    yield Chore("POST", f"imports/{id_}/undo", {}, "import_undone", id_, row)


class Clerk:
    """Does one chore after another. One that got no answer is sent again under the same key."""

    def __init__(self, name):
        self.name, self.bags = name, 0
        self.acknowledged = []  # Each chore with its answer.
        self._next_bag()

    def _next_bag(self):
        self.bags += 1
        self._chores = one_bag(f"{self.name}-{self.bags:05}", self.bags)
        self._chore = next(self._chores)

    def write(self, api):
        reply = self._chore.send(api, f"{self.name}-{len(self.acknowledged)}")
        answer = ok(reply)
        self.acknowledged.append((self._chore, answer))
        try:
            self._chore = self._chores.send(answer)
        except StopIteration:
            self._next_bag()
        return reply

    def send_all_again(self, api):
        """Returns how many writes got another answer than at first. A person's key is told once."""
        return sum(
            ok(chore.send(api, f"{self.name}-{number}")) | {"key": None} != answer | {"key": None}
            for number, (chore, answer) in enumerate(self.acknowledged)
            if chore.method != "GET"
        )
