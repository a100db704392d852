"""What would become one measurement, before it is held against what is stored."""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from app.domain.campaign import Campaign, Scale
from app.domain.measurement import ScanFault, Signal
from app.domain.recipe import Recipe
from app.domain.sample import Sample
from app.domain.target import Kind
from app.ingest.averaging import Following, RawScan, average, measurement_of, raw_scan
from app.ingest.recording import NewMeasurement
from app.store.scans import digest_of
from drivers.formats.details import Details
from drivers.scan import Scan, serial_of

_USUAL_REFLECTANCE = 0.3
_EXPORTED_FAULT = "It was unfit to grade where this table was exported. Scan the sample again."
_FAULTS = {
    "bad_scan": ScanFault("bad_scan", "bad_scan", _EXPORTED_FAULT),
    "stale_reference": ScanFault("stale_reference", "stale_reference", _EXPORTED_FAULT),
}


class Repeat(NamedTuple):
    raw: RawScan
    digests: tuple[str, ...]
    """Its own, and any other under which the same scan may be stored."""


@dataclass(frozen=True)
class TableRows:
    """What only the rows of a table have."""

    kind: Kind
    scale: Scale
    details: Details
    label: str | None
    partners: dict[str, bytes]
    """The other files that the table was read with, by their ids."""


@dataclass(eq=False)
class Candidate:
    sample: Sample
    repeats: list[Repeat]
    rows: TableRows | None = None
    condition: str | None = None
    added: int = 0
    """How many of the repeats are new to the campaign."""
    replaces: set[str] = field(default_factory=set)
    """Stored measurements that hold some of the repeats, and give way to this one."""

    @property
    def file(self) -> str:
        return self.repeats[0].raw.original.name

    @property
    def scale(self) -> Scale | None:
        """None for sonar."""
        if self.rows is None:
            return "reflectance"
        return self.rows.scale if self.rows.kind == "spectrum" else None

    def measured(self, campaign: Campaign, following: Following | None = None) -> NewMeasurement:
        raw = [each.raw for each in self.repeats]
        if self.rows is None:
            new = measurement_of(campaign, self.sample, "file", raw, following)
        else:
            new = _from_rows(self.sample, raw, self.rows)
        name = new.instrument_name and without_nul(new.instrument_name)
        return replace(new, condition=self.condition, instrument_name=name)


def file_repeat(name: str, content: bytes, scan: Scan) -> Repeat:
    """Copying a text file between systems may change its line ends, and nothing else."""
    raw, unix = raw_scan(name, content, scan), content.replace(b"\r", b"")
    copies = () if scan.format == "asd" else {unix, unix.replace(b"\n", b"\r\n")} - {content}
    return Repeat(raw, (raw.original.digest, *map(digest_of, copies)))


def without_nul(text: str) -> str:
    """Some programs pad text with it, and Postgres can't store it."""
    return text.replace("\0", "")


def _from_rows(sample: Sample, raw: list[RawScan], rows: TableRows) -> NewMeasurement:
    first = raw[0].scan
    if len(raw) > 1:
        signal = _averaged([each.scan for each in raw], rows.scale)
    else:
        grid = first.wavelengths_nm if rows.kind == "spectrum" else None
        signal = Signal(grid, first.reflectance.astype(np.float32), notes=first.notes)
    exported = (_FAULTS.get(each.original.fields.get("scan_fault", "")) for each in raw)
    signal = replace(
        signal,
        fault=signal.fault or next(filter(None, exported), None),
        instrument=serial_of(first.instrument) or first.instrument or None,
    )
    return NewMeasurement(
        sample,
        rows.kind,
        "table",
        signal,
        originals=[each.original for each in raw],
        instrument_name=first.instrument,
        scale=rows.scale,
        confirmed_label=rows.label,
    )


def _averaged(scans: list[Scan], scale: Scale) -> Signal:
    """Judged as an instrument's repeats are, but under no recipe: these came ready-made."""
    factor = 1.0
    if scale != "reflectance":  # The judgment's limits are for reflectance.
        level = float(np.nanmedian(np.abs([scan.reflectance for scan in scans])))
        factor = _USUAL_REFLECTANCE / (level or 1)
        scans = [replace(scan, reflectance=scan.reflectance * factor) for scan in scans]
    signal = replace(average(scans, Recipe(), math.inf), recipe=None, reference_ids=())
    if factor == 1:
        return signal
    repeats = None if signal.repeats is None else signal.repeats / np.float32(factor)
    return replace(signal, values=signal.values / np.float32(factor), repeats=repeats)
