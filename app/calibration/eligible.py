"""Which scans may teach a model, with an account of those that may not."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field

from app import limits
from app.calibration.circumstances import CHANGES, sample_ids
from app.domain.campaign import Campaign
from app.domain.decision import ROCK_TO_SORT
from app.domain.result import TWO_ROCKS
from app.store import calibration_rows
from app.store.calibration_rows import Measured
from app.store.database import Connection
from models.card import LeftOut


@dataclass
class Account:
    """What a calibration tells its reader about the scans that it was given."""

    left_out: list[LeftOut] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def leave_out(self, scans: Sequence[Measured], why: str) -> None:
        if scans:
            self.left_out.append(LeftOut(f"Left out {counted(scans)} {why}.", sample_ids(scans)))

    def keep(
        self, scans: Sequence[Measured], is_fit: Callable[[Measured], object], why_not: str
    ) -> list[Measured]:
        self.leave_out([scan for scan in scans if not is_fit(scan)], why_not)
        return list(filter(is_fit, scans))


def counted(scans: Collection[object]) -> str:
    return f"{len(scans):,} scan{'s' * (len(scans) != 1)}"


def fit_to_teach(campaign: Campaign, scans: Sequence[Measured], account: Account) -> list[Measured]:
    """Standards and blanks stay out, so that they remain an independent check."""
    scans = account.keep(
        scans, lambda s: s.purpose in ROCK_TO_SORT, "of standards and blanks, which stay a check"
    )
    if not campaign.simulated:
        scans = account.keep(scans, lambda s: not s.simulated, "of simulated samples")
    scans = account.keep(scans, lambda s: not s.fault, "with a fault or a stale reference")
    most = limits.CALIBRATION_ROWS
    account.leave_out(scans[:-most], f"from before the newest {most:,}")
    return scans[-most:]


def good_spectra(
    connection: Connection, campaign: Campaign, keys: Iterable[str], account: Account
) -> tuple[list[Measured], dict[str, str]]:
    """Those of these samples; and by id, the change for which a model has ever refused one."""
    scans = calibration_rows.of_samples(connection, keys, "spectrum")
    scans = fit_to_teach(campaign, scans, account)
    ids = [scan.id for scan in scans]
    mixed = calibration_rows.refusals(connection, ids, [TWO_ROCKS])
    scans = account.keep(scans, lambda s: s.id not in mixed, "whose repeats show two rocks")
    return scans, calibration_rows.refusals(connection, ids, CHANGES)
