"""One sample's averaged reflectance, or one sonar return."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from app.domain.result import Grade, Label, Status
from app.domain.sample import Purpose
from app.domain.target import Kind
from drivers.scan import Floats

Float32s = NDArray[np.float32]
Source = Literal["api", "file", "table", "folder", "serial"]


@dataclass(frozen=True, eq=False)
class Signal:
    """One revision of a measurement's numbers, with the verdict on the scans behind it."""

    wavelengths_nm: Floats | None
    """None for sonar, and for a spectrum sent with no wavelengths when no model was active."""
    values: Float32s
    status: Status | None = None
    message: str | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Measurement:
    id: str
    campaign: str
    sample_id: str
    kind: Kind
    result: Grade | Label
    simulated: bool
    source: Source
    created_at: str
    taken_at: str | None
    purpose: Purpose
    qc_of: str | None
    hole: str | None
    from_m: float | None
    to_m: float | None
    latitude: float | None
    longitude: float | None
    notes: str | None
    revision: int = 1
    void_reason: str | None = None
    lab_copper_pct: float | None = None
    lab_qualifier: str | None = None
    by_active_model: bool = True
    """False if the campaign's active model did not give the result on show."""
