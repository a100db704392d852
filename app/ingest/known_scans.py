"""Holding an import against what is stored, so that no scan makes a second measurement."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from app import limits
from app.domain.campaign import Campaign
from app.domain.sample import Sample
from app.domain.values import checked
from app.errors import ConflictError
from app.ingest.candidates import Candidate, Repeat, file_repeat
from app.ingest.import_report import ImportReport
from app.store import imports, measurements, samples, scans, search
from app.store.database import Connection
from drivers.formats.names import base_name, sample_name

_SAME_SITTING = timedelta(minutes=2)
"""A file of a stored sample's name that was scanned this close to its others is one of them."""


@dataclass
class KnownScans:
    """Sifts the candidates of one import, a run at a time."""

    campaign: Campaign
    report: ImportReport
    by_name: bool
    replacing: Collection[str] = ()
    """Measurements that are being regrouped, whose scans count as new."""
    met: set[str] = field(default_factory=set)
    """The stored measurements that hold scans of the last run."""
    _seen: set[str] = field(default_factory=set)

    def sift(self, connection: Connection, run: Sequence[Candidate]) -> list[Candidate]:
        """Those with something new. Late repeats are joined to the others of their sample."""
        digests = (one for each in run for repeat in each.repeats for one in repeat.digests)
        holders = imports.holders(connection, self.campaign.id, digests)
        self.met = set(holders.values()).difference(self.replacing)
        namesakes = self._namesakes(connection, run)
        kept: dict[int, Candidate] = {}
        pending: dict[str, Candidate] = {}
        # Where a file and its copy come together, the one that is in a series is the original.
        for place, whole in sorted(enumerate(run), key=lambda pair: -len(pair[1].repeats)):
            own = [digest for repeat in whole.repeats for digest in repeat.digests]
            held_by = {holders[digest] for digest in own if digest in holders}
            fresh = self._fresh(whole.repeats, holders)
            if not fresh:
                continue
            candidate = replace(whole, repeats=fresh, added=len(fresh))
            candidate.replaces = {id_ for id_ in held_by if id_ in self.replacing}
            held_by -= candidate.replaces
            earlier = next((pending[digest] for digest in own if digest in pending), None)
            if earlier and earlier.sample.sample_id == whole.sample.sample_id:
                earlier.repeats += fresh
                earlier.added += len(fresh)
                earlier.replaces |= candidate.replaces
                continue
            try:
                if held_by:
                    candidate = self._with_held(connection, whole, candidate, held_by)
                elif near := namesakes.pop(candidate.sample.sample_id, None):
                    candidate = self._with_nearby(connection, candidate, near)
            except ConflictError as error:
                for each in fresh:
                    self.report.fail(each.raw.original.name, error)
                continue
            kept[place] = candidate
            pending |= {each.digests[0]: candidate for each in candidate.repeats}
        return [kept[place] for place in sorted(kept)]

    def _fresh(self, repeats: list[Repeat], holders: dict[str, str]) -> list[Repeat]:
        fresh = []
        for each in repeats:
            stored = any(d in holders and holders[d] not in self.replacing for d in each.digests)
            if stored or not self._seen.isdisjoint(each.digests):
                self.report.duplicates += 1
            else:
                fresh.append(each)
                self._seen.add(each.digests[0])
        return fresh

    def _namesakes(self, connection: Connection, run: Sequence[Candidate]) -> dict[str, list[str]]:
        """For the samples that files were named after, their measurements from other files."""
        names = [each.sample.sample_id for each in run if self.by_name and not each.rows]
        if not names:
            return {}
        named = samples.named(connection, self.campaign.id, names)
        keys = {sample.id: name for name, own in named.items() for sample in own}
        found = imports.from_files(connection, keys, run[0].condition)
        return {
            keys[key]: [id_ for id_ in ids if id_ not in self.replacing]
            for key, ids in found.items()
        }

    def _with_held(
        self, connection: Connection, whole: Candidate, late: Candidate, held_by: set[str]
    ) -> Candidate:
        """Some repeats of the group are stored, so the others belong with them."""
        holder, *others = search.by_ids(connection, self.campaign, sorted(held_by))
        stored = _repeats_of(connection, holder.id, whole)
        if (
            stored
            and not whole.rows
            and not others
            and _series(stored).isdisjoint(_series(whole.repeats))
        ):
            if len(stored) > len(whole.repeats) - len(late.repeats):
                return late  # One of another sample's files has been copied into this series.
            stored = []
        if others or not stored:
            raise ConflictError(
                f"Other repeats of {whole.sample.sample_id} are stored in another grouping, as "
                f"{holder.sample_id}{' and others' * bool(others)}. Regroup or undo that import, "
                "and import this again."
            )
        return self._joined(connection, late, holder.id, stored)

    def _with_nearby(self, connection: Connection, late: Candidate, ids: list[str]) -> Candidate:
        if late.rows:
            return late
        for id_ in ids:
            stored = _repeats_of(connection, id_, late)
            if _is_one_sitting(stored, late.repeats):
                return self._joined(connection, late, id_, stored)
        return late

    def _joined(
        self, connection: Connection, late: Candidate, holder_id: str, stored: list[Repeat]
    ) -> Candidate:
        (holder,) = search.by_ids(connection, self.campaign, [holder_id])
        joined = replace(
            late,
            sample=checked(Sample, {name: getattr(holder, name) for name in Sample.model_fields}),
            repeats=stored + late.repeats,
            condition=measurements.get(connection, [holder_id])[holder_id].condition,
            replaces=late.replaces | {holder_id},
        )
        fault = joined.measured(self.campaign).signal.fault
        spoils = fault and holder.result.status != fault.status
        if spoils or len(joined.repeats) > limits.REPEATS:
            cause = fault.message if fault else f"A sample has at most {limits.REPEATS} repeats."
            raise ConflictError(
                f"It would join the stored repeats of {holder.sample_id}, which were left as they "
                f"are. {cause}"
            )
        return joined


def _repeats_of(connection: Connection, measurement_id: str, like: Candidate) -> list[Repeat]:
    """A stored measurement's repeats. Those of a table must all be among the candidate's."""
    stored = scans.of(connection, [measurement_id])
    if like.rows:
        at_hand = {digest: each for each in like.repeats for digest in each.digests}
        found = [at_hand[each.digest] for each in stored if each.digest in at_hand]
        return found if len(found) == len(stored) else []
    files = scans.contents(connection, (each.file_id for each in stored))
    return [file_repeat(s.name, files[s.file_id], s.read(files[s.file_id], "file")) for s in stored]


def _series(repeats: list[Repeat]) -> set[str]:
    return {sample_name(each.raw.original.name) for each in repeats}


def _is_one_sitting(stored: list[Repeat], late: list[Repeat]) -> bool:
    """One series of names with no counter used twice, on one instrument, with no long pause."""
    names = [base_name(each.raw.original.name) for each in stored + late]
    if len(set(names)) < len(names) or len(_series(stored + late)) > 1:
        return False
    return any(
        a.serial == b.serial
        and a.taken_at
        and b.taken_at
        and abs(a.taken_at - b.taken_at) <= _SAME_SITTING
        for a in (each.raw.scan for each in stored)
        for b in (each.raw.scan for each in late)
    )
