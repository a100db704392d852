"""What a regrouping keeps of the work that people did on an import's measurements."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from app.domain.campaign import Campaign
from app.domain.measurement import Measurement
from app.domain.sample import Sample
from app.domain.values import checked
from app.errors import InvalidError
from app.ingest.candidates import Candidate
from app.ingest.import_report import ImportReport, Remark
from app.runs import in_runs
from app.store import events, scans, search
from app.store.database import Connection

_OF_THE_ROCK = ("purpose", "qc_of", "hole", "from_m", "to_m")
_RENAMINGS = ("measurement_corrected", "sample_corrected", "measurement_moved")


@dataclass(frozen=True, eq=False)
class Earlier:
    """A measurement that is in use, as the import grouped it."""

    measurement: Measurement
    digests: frozenset[str]


@dataclass(frozen=True)
class Regrouping:
    name: str
    measurements: Collection[str]
    """Those that give way."""
    digests: Collection[str]
    """Of their scans. The other files and rows are read only to keep each series whole."""
    earlier: Mapping[str, Earlier]
    """By each of their digests."""
    renamed: Collection[str]
    """The sample ids of those that stay as they are."""

    def notes(self) -> list[Remark]:
        words = (
            "Someone corrected this id, so it was left as it is. To regroup it too, void it and "
            "import its files again."
        )
        return [Remark(name, words) for name in self.renamed]

    def carry_over(self, candidate: Candidate, report: ImportReport) -> Iterator[Candidate]:
        """The candidate with only the scans to regroup, and with what was said of them."""
        candidate.repeats = [own for own in candidate.repeats if own.digests[0] in self.digests]
        digests = [own.digests[0] for own in candidate.repeats]
        earlier = dict.fromkeys(self.earlier[each] for each in digests if each in self.earlier)
        conditions = {each.measurement.condition for each in earlier}
        if len(conditions) > 1:
            report.fail(candidate.file, "Its scans are marked with different conditions.")
            return
        candidate.condition = next(iter(conditions), candidate.condition)
        # Those that are split were several rocks, and nothing says which one had the depth.
        whole = [each.measurement for each in earlier if each.digests.issubset(digests)]
        try:
            told = candidate.sample.model_dump() | _details_of(whole)
            candidate.sample = checked(Sample, told)
        except InvalidError as error:
            report.fail(candidate.file, error)
            return
        for each in earlier:
            is_first_part = min(each.digests) in digests
            if is_first_part and (lost := _left_behind(each.measurement, candidate.sample)):
                words = f"Its {lost} stayed with this id, and its scans went to another."
                report.notes.append(Remark(each.measurement.sample_id, words))
        if candidate.repeats:
            yield candidate


def plan(
    connection: Connection, campaign: Campaign, name: str, voided: Collection[str], live: list[str]
) -> Regrouping:
    """For an import's measurements. File names never overrule an id that a person gave."""
    given = _ids_given(connection, campaign)
    found = [e for run in in_runs(live, 2000) for e in search.by_ids(connection, campaign, run)]
    giving_way = [each for each in found if each.sample_id not in given]
    ids, digests = {*voided, *(each.id for each in giving_way)}, defaultdict(set)
    for scan in (scan for run in in_runs(ids, 2000) for scan in scans.of(connection, run)):
        digests[scan.measurement_id].add(scan.digest)
    earlier = [Earlier(each, frozenset(digests[each.id])) for each in giving_way]
    return Regrouping(
        name,
        ids,
        set().union(*digests.values()),
        {digest: each for each in earlier for digest in each.digests},
        sorted(given & {each.sample_id for each in found}),
    )


def _ids_given(connection: Connection, campaign: Campaign) -> set[str]:
    details = (
        event.detail
        for action in _RENAMINGS
        for event in events.of_kind(connection, campaign.id, action)
    )
    return {
        name
        for detail in details
        if (name := detail["after"].get("sample_id"))
        not in (None, detail["before"].get("sample_id"))
    }


def _details_of(measurements: list[Measurement]) -> dict[str, Any]:
    """What they say together of the one rock that they become."""
    details: dict[str, Any] = {}
    for each in measurements:
        said = {name: getattr(each, name) for name in (*_OF_THE_ROCK, "notes")}
        # These two are defaults, which say nothing.
        said |= {"purpose": None} if each.purpose == "sample" else {}
        said |= {"qc_of": None} if each.qc_of == each.sample_id else {}
        if each.latitude is not None:
            said |= {"latitude": each.latitude, "longitude": each.longitude}
        for name, value in said.items():
            if value is None:
                continue
            if details.setdefault(name, value) != value and name in _OF_THE_ROCK:
                raise InvalidError(
                    f"{each.sample_id} has another hole, depth or purpose than the scans that it "
                    "would be averaged with. Correct it first, if they are one rock."
                )
    return details


def _left_behind(earlier: Measurement, now: Sample) -> str:
    if earlier.sample_id == now.sample_id:
        return ""
    lost = {
        "assay": earlier.lab_copper_pct is not None,
        "hole": earlier.hole and not now.hole,
        "depths": earlier.from_m is not None and now.from_m is None,
    }
    return " and ".join(words for words, is_lost in lost.items() if is_lost)
