"""One sample's averaged reflectance, or one sonar return."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.domain.recipe import Recipe
from app.domain.result import Estimate, Grade, Label, Status
from app.domain.sample import Purpose
from app.domain.target import Kind
from drivers.scan import Floats
from models.minerals.identify import Identification

Float32s = NDArray[np.float32]
Source = Literal["api", "file", "table", "folder", "serial"]
ReferenceIds = tuple[tuple[str | None, str | None], ...]
"""For each scan, the white reference before it and any after it that corrected its drift."""


PUT_ASIDE = "put_aside"
"""The reason for scans that a person set aside. Processing them again does not lift it."""


class ScanFault(NamedTuple):
    """What makes scans unfit to grade, whatever a model would say."""

    status: Status
    reason: str
    message: str | None


@dataclass(frozen=True, eq=False)
class Signal:
    """One revision of a measurement's numbers, and how they were made."""

    wavelengths_nm: Floats | None
    """None for sonar, and for a spectrum sent with no wavelengths when no model was active."""
    values: Float32s
    fault: ScanFault | None = None
    notes: tuple[str, ...] = ()
    instrument: str | None = None
    """Its serial number, where the source gave one."""
    recipe: Recipe | None = None
    """None for numbers that came ready-made, in a table or a POST."""
    reference_ids: ReferenceIds = ()
    repeats: Float32s | None = None
    """The scans that were averaged, one row a scan, where there were several."""


@dataclass
class Measurement:
    """Not frozen, since that takes five times as long to make, and an export makes many."""

    id: str
    campaign: str
    sample_id: str
    sample_key: str
    """Stays the same when the sample's id is corrected."""
    kind: Kind
    answer: str
    """`voided`; `check` for a graded standard or blank; else the decision, label or status."""
    result: Grade | Label
    analytes: dict[str, Estimate]
    """The results for the campaign's other analytes."""
    by_active_model: bool
    """False if the campaign's active model did not give the result on show."""
    lab_copper_pct: float | None
    lab_qualifier: str | None
    confirmed_label: str | None
    """What a sonar return turned out to be."""
    simulated: bool
    source: Source
    created_at: str
    taken_at: str | None
    author: str | None
    instrument: str | None
    condition: str | None
    """What a rescan was marked with, such as `wet`."""
    purpose: Purpose
    qc_of: str | None
    hole: str | None
    from_m: float | None
    to_m: float | None
    latitude: float | None
    longitude: float | None
    notes: str | None
    shared_id: bool
    """Another sample has this id, with another hole, depth or purpose. One needs correcting."""
    revision: int
    void_reason: str | None
    minerals: Identification | None
    """`null` for sonar, and in the reply to a POST, which doesn't wait for them."""
