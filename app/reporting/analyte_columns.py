"""The export's columns for targets other than copper."""

from collections.abc import Iterator, Sequence

from app.domain.campaign import Campaign
from app.domain.measurement import Measurement
from app.domain.target import COPPER
from app.store import assays
from app.store.database import Connection

_OF_A_RESULT = ("value_pct", "low_pct", "high_pct", "status", "reason", "model")
_HEADINGS = ("pct", *_OF_A_RESULT[1:], "lab_pct", "lab_qualifier")


class AnalyteColumns:
    """A label's probability and confirmation; then `Mo_pct`, `Mo_low_pct` and so on."""

    def __init__(self, connection: Connection, campaign: Campaign) -> None:
        served = [target for target in campaign.models_for("spectrum") if target != COPPER]
        self._assays = {name: assays.grades(connection, campaign.id, name) for name in served}
        self.headings = ["probability", "confirmed_label"]
        self.headings += [f"{name}_{heading}" for name in served for heading in _HEADINGS]

    def cells(self, run: Sequence[Measurement]) -> Iterator[list[object]]:
        for each in run:
            row = [getattr(each.result, "probability", None), each.confirmed_label]
            for name, by_sample in self._assays.items():
                row += [getattr(each.analytes.get(name), field, None) for field in _OF_A_RESULT]
                lab = by_sample.get(each.sample_key) if each.kind == "spectrum" else None
                row += [lab.value_pct, lab.qualifier or None] if lab else [None, None]
            yield row
