"""Finding the samples behind measurements, each of which carried its own copy of their details.

Measurements of one id share a sample unless they contradict each other. Then the id names two
samples, so that nothing that was typed is lost or chosen between.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import merge
from typing import Any

Record = dict[str, Any]

_IDENTITY = ("hole", "from_m", "to_m", "purpose", "qc_of")
_REMARKS = (("latitude", "longitude"), ("notes",))


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def new_sample(key: str, campaign_id: str, name: str) -> Record:
    blank = dict.fromkeys((*_IDENTITY, "latitude", "longitude", "notes", "folded_details"))
    named = {"id": key, "campaign_id": campaign_id, "name": name, "folded": fold(name)}
    return blank | named | {"registered": False, "purpose": "sample"}


def sort_into_samples(measurements: Iterable[Record]) -> Iterator[tuple[Record, bool]]:
    """The samples of one id, each with whether it has a measurement that is not voided.

    Each measurement gains its `sample_key`, and keeps a position or notes only if they are its own.
    """
    samples: list[Record] = []
    live: set[str] = set()
    # A whole hole may have been scanned under one id, so look only among those of the same depth.
    begun_at: dict[float | None, list[int]] = defaultdict(list)
    for each in sorted(measurements, key=lambda m: (m["void_reason"] is not None, m["id"])):
        given, voided = _identity(each), each["void_reason"] is not None
        depth = each["from_m"]
        near = range(len(samples)) if depth is None else merge(begun_at[depth], begun_at[None])
        for sample in (samples[number] for number in near):
            may_fill = not (voided and sample["id"] in live)
            if _agrees(given, sample, may_fill):
                break
        else:
            sample, may_fill = new_sample(each["id"], each["campaign_id"], each["sample_id"]), True
            begun_at[depth].append(len(samples))
            samples.append(sample)
        sample |= given
        _share_remarks(each, sample, may_fill)
        each["sample_key"] = sample["id"]
        if not voided:
            live.add(sample["id"])
    for sample in samples:
        details = "\n".join(sample[name] for name in ("hole", "notes") if sample[name] is not None)
        sample["folded_details"] = fold(details) or None
        yield sample, sample["id"] in live


def _identity(measurement: Record) -> Record:
    given = {name: measurement[name] for name in _IDENTITY if measurement[name] is not None}
    own_id = measurement["sample_id"]
    if given["purpose"] == "duplicate" and given.get("qc_of", own_id) == own_id:
        given.pop("qc_of", None)
        given["purpose"] = "sample"  # It is a second scan of the sample itself.
    return given


def _agrees(given: Record, sample: Record, may_fill: bool) -> bool:
    for name, value in given.items():
        if sample[name] != value and not (may_fill and sample[name] is None):
            return False
    from_m, to_m = (given.get(name, sample[name]) for name in ("from_m", "to_m"))
    return from_m is None or to_m is None or from_m <= to_m


def _share_remarks(measurement: Record, sample: Record, may_fill: bool) -> None:
    for names in _REMARKS:
        if may_fill and all(sample[name] is None for name in names):
            sample |= {name: measurement[name] for name in names}
        if all(sample[name] == measurement[name] for name in names):
            measurement |= dict.fromkeys(names)
    measurement["folded_notes"] = fold(measurement["notes"] or "") or None
