"""A campaign's spectra as a training table, with its rescans and all that was left out."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from app import limits
from app.calibration import spectra
from app.calibration.circumstances import SortedScans, sample_ids, sort_scans
from app.calibration.eligible import Account, counted, good_spectra
from app.domain.campaign import Campaign
from app.domain.measurement import Float32s
from app.domain.recipe import recipe_id
from app.domain.spelling import fold
from app.domain.target import COPPER
from app.errors import ConflictError
from app.store import assays, calibration_rows
from app.store.calibration_rows import Measured
from app.store.database import Connection
from drivers.scan import Floats
from models.bands import usable_bands
from models.conditions.rescans import MAX_CONDITIONS, MIN_RESCANS, Rescans

_ROWS_OF_A_JUDGE = 500


@dataclass(frozen=True, eq=False)
class TrainingTable:
    scans: list[Measured]
    wavelengths_nm: Floats | None
    rows: Float32s
    rescans: list[Rescans]
    account: Account

    def columns(self) -> dict[str, Any]:
        """As `train` takes them. A duplicate is in the group and the hole of its original."""
        by_name = {fold(scan.sample_id): scan for scan in self.scans}
        origins = [by_name.get(fold(scan.qc_of or ""), scan) for scan in self.scans]
        return {
            "wavelengths_nm": self.wavelengths_nm,
            "ids": [scan.sample_id for scan in self.scans],
            "groups": [origin.qc_of or origin.sample_id for origin in origins],
            "holes": [a.hole or b.hole or "" for a, b in zip(origins, self.scans, strict=True)],
        }


def gather(connection: Connection, campaign: Campaign, assayed: Collection[str]) -> TrainingTable:
    """`assayed` are sample keys. Other samples are in the table only if they have rescans."""
    account = Account()
    again = calibration_rows.scanned_again(connection, campaign.id, limits.CALIBRATION_ROWS)
    scans, reasons = good_spectra(connection, campaign, {*assayed, *again}, account)
    found = sort_scans(scans, reasons)
    grid, row_of = _whole_rows(connection, found.originals + found.later, account)
    unfit = {scan.id for scan in found.originals + found.later} - row_of.keys()
    scans = [scan for scan in scans if scan.id not in unfit]
    changes = _changes(grid, row_of, sort_scans(scans, reasons))
    found = sort_scans(scans, reasons | changes)
    strays = found.strays + [scan for scan in found.originals if scan.id not in row_of]
    account.leave_out(
        [scan for scan in strays if scan.sample_key in assayed],
        "of samples that have only an instrument, settings or condition that too few others share",
    )
    originals = [scan for scan in found.originals if scan.id in row_of]
    if not any(scan.sample_key in assayed for scan in originals):
        raise ConflictError(
            "No assayed sample has a good scan with wavelengths. Scan them again. "
            + " ".join(each.why for each in account.left_out),
            "no_assays",
        )
    repeats = account.keep(
        [scan for scan in found.later if scan.sample_key in assayed],
        lambda scan: scan.id in row_of and scan.id not in changes,
        "unlike the first of the same sample. Mark a rescan's condition, or correct a wrong id",
    )
    rescans = _rescans(connection, found, originals, account)
    paired = {id_ for each in rescans for id_ in each.ids}
    originals = [s for s in originals if s.sample_key in assayed or s.sample_id in paired]
    account.notes += _notes(campaign, found, originals, repeats)
    scans = sorted(originals + repeats)
    return TrainingTable(scans, grid, np.array([row_of[s.id] for s in scans]), rescans, account)


def rescans_in(connection: Connection, campaign: Campaign) -> set[str]:
    """The ids of the scans that are on record as rescans, and so are no training rows."""
    keys = calibration_rows.scanned_again(connection, campaign.id, limits.CALIBRATION_ROWS)
    keys += assays.grades(connection, campaign.id, COPPER)
    found = sort_scans(*good_spectra(connection, campaign, keys, Account()))
    return {scan.id for scans in found.rescans.values() for scan in scans}


def _whole_rows(
    connection: Connection, scans: Sequence[Measured], account: Account
) -> tuple[Floats, dict[str, Float32s]]:
    """Their common grid, and by measurement id those that have every band that is of use."""
    ids, grid, rows = spectra.rows_of(connection, [scan.id for scan in scans])
    gaps = ~np.isfinite(rows)
    if gaps.any():
        gaps &= usable_bands(rows.astype(np.float64), grid)
    row_of = {id_: row for id_, row, own in zip(ids, rows, gaps, strict=True) if not own.any()}
    account.keep(scans, lambda s: s.id in row_of, "without wavelengths, or lacking some bands")
    return grid, row_of


def _changes(grid: Floats, row_of: dict[str, Float32s], found: SortedScans) -> dict[str, str]:
    """Why a model of the originals alone would refuse later scans, by measurement id.

    People scan bags again without marking them, and often before there is any model to object.
    What a model accepts doesn't depend on its target, so brightness stands in for one.
    """
    from models.training import train

    originals = [scan for scan in found.originals if scan.id in row_of]
    later = [scan for scan in found.later if scan.id in row_of]
    if not later:
        return {}
    first = {scan.sample_key: scan for scan in originals}
    again = {scan.sample_key for scan in later}
    known = sorted(originals, key=lambda scan: scan.sample_key not in again)[:_ROWS_OF_A_JUDGE]
    rows = np.array([row_of[scan.id] for scan in known], np.float64)
    judge = train(
        rows,
        np.nanmedian(rows, axis=1),
        wavelengths_nm=grid,
        ids=[scan.sample_key for scan in known],
        target_name="brightness",
        method="pls",
    )
    after, before = (
        judge.predict(np.array([row_of[scan.id] for scan in scans])).reasons
        for scans in (later, [first.get(scan.sample_key, scan) for scan in later])
    )
    return {
        later[row].id: reason
        for row, reason in after.items()
        if reason not in (before.get(row), "beyond_range")
    }


def _rescans(
    connection: Connection, found: SortedScans, originals: list[Measured], account: Account
) -> list[Rescans]:
    """Training pairs a rescan with its original by the sample's id, so that must be unique."""
    uses, keys = Counter(s.sample_id for s in originals), {s.sample_key for s in originals}
    sets: list[Rescans] = []
    for own, scans in sorted(found.rescans.items(), key=lambda item: -len(item[1])):
        name = own.words(found.usual)
        ids, grid, rows = spectra.rows_of(connection, [scan.id for scan in scans])
        row_of = dict(zip(ids, rows, strict=True))
        fit = {s.id for s in scans if s.sample_key in keys and uses[s.sample_id] == 1} & {*ids}
        why = f"made again ({name}) that lack bands, a usable original or an id of their own"
        account.leave_out([scan for scan in scans if scan.id not in fit], why)
        scans = [scan for scan in scans if scan.id in fit]
        if len(sample_ids(scans)) < MIN_RESCANS:
            why = f"made again ({name}), since it takes rescans of {MIN_RESCANS} samples or more"
            account.leave_out(scans, why)
        elif len(sets) == MAX_CONDITIONS:
            account.leave_out(scans, f"made again ({name}): a model takes {MAX_CONDITIONS} sets")
        else:
            names, rows = [s.sample_id for s in scans], np.array([row_of[s.id] for s in scans])
            sets.append(Rescans(name, names, rows, grid, own.instrument or "", own.recipe_id or ""))
    return sets


def _notes(
    campaign: Campaign, found: SortedScans, originals: list[Measured], repeats: list[Measured]
) -> list[str]:
    conditions = Counter(found.of[scan.id].condition for scan in originals)
    notes = [
        f"Learnt as they are: {count} samples that were scanned only {name}, by mark or by look."
        for name, count in conditions.items()
        if name and name != found.usual.condition
    ]
    if repeats:
        notes.append(
            f"Counted as repeats, not as rescans: {counted(repeats)} made again with no "
            "condition marked and no change to be seen."
        )
    recipes = {scan.recipe_id for scan in originals} - {None}
    if recipes - {recipe_id(campaign.settings.recipe)}:
        notes.append(
            f"{'Some' if len(recipes) > 1 else 'The'} scans were not processed with the campaign's "
            "present cuts, matching and panel certificate. Unless the panel itself was replaced, "
            "reprocess them and calibrate again."
        )
    return notes
