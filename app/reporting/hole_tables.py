"""Tables for mine planning programs: collars, surveys, intervals and composites."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Annotated, BinaryIO, Literal, Self

from pydantic import Field, model_validator

from app.domain.campaign import Campaign
from app.domain.hole import DEEPEST_M, Hole
from app.domain.interval import Interval
from app.domain.target import COPPER
from app.domain.values import Name, Value
from app.errors import InvalidError, TooLargeError
from app.geology import composites, intervals, minerals, surveys
from app.geology.grids import is_in_feet, map_headings, on_a_map
from app.geology.hole_report import a_few
from app.reporting.export_columns import Row
from app.reporting.exports import WRITERS
from app.site import Site
from app.store import assays, campaigns, holes
from app.store import intervals as interval_store
from app.store.database import Connection

MOST_COMPOSITES = 2_000_000
Length = Annotated[float, Field(ge=0.01, le=DEEPEST_M)]
Elevation = Annotated[float, Field(ge=-100_000, le=100_000)]

_LEADING = (
    "hole",
    "from_m",
    "to_m",
    "sample_id",
    "copper_pct",
    "source",
    "decision",
    "x",
    "y",
    "z",
)
_FOLLOWING = (
    *("lab_qualifier", "lab_copper_pct", "predicted_pct", "low_pct", "high_pct", "status"),
    *("hold", "model", "simulated", "scans", "chosen_by_user", "measurement"),
)
_INTERVAL = (*_LEADING, *_FOLLOWING)
_COMPOSITE = tuple(each.name for each in fields(composites.Composite))
_PAST_THE_END_M = 0.01


class TableRequest(Value):
    table: Literal["collars", "surveys", "intervals", "composites", "benches"] = "intervals"
    format: Literal["csv", "xlsx", "geojson"] = "csv"
    length_m: Length | None = Field(None, description="Of a composite, or a bench's height")
    floor_m: Elevation | None = Field(None, description="The elevation of any one bench; usually 0")
    assays_only: bool = Field(False, description="Composite no predicted grade")
    hole: Name | None = Field(None, description="By default all")

    @model_validator(mode="after")
    def _options_suit_the_table(self) -> Self:
        is_composite = self.table in ("composites", "benches")
        if is_composite and self.length_m is None:
            raise ValueError("Give the length of a composite, or the height of a bench")
        if not is_composite and (self.length_m or self.assays_only):
            raise ValueError("A length, and assays only, are options of composites")
        if self.floor_m is not None and self.table != "benches":
            raise ValueError("A floor is an option of composites by bench")
        if self.format == "geojson" and self.table == "surveys":
            raise ValueError("Surveys have no position. Write them as CSV or XLSX")
        return self


def export(site: Site, campaign_name: str, asked: TableRequest, out: BinaryIO) -> list[str]:
    """Returns a sentence for each thing that the user should know about the file."""
    with site.database.snapshot() as connection:
        campaign = campaigns.get(connection, campaign_name)
        names = intervals.spelt(connection, campaign, [asked.hole]) if asked.hole else None
        table = _Table(connection, campaign, asked, names, holes.crs_of(connection, campaign.id))
        rows = {"collars": table.collars, "surveys": table.surveys, "intervals": table.intervals}
        body = rows.get(asked.table, table.composites)()
        WRITERS[asked.format]([*map(str, next(body))], body, out)
    notes = [f"{what}: {a_few(own)}." for what, own in table.notes.items()]
    if asked.table != "surveys" and is_in_feet(table.crs):
        notes.append(
            f"x and y are in metres. On a map in {table.crs}, use easting_ft, northing_ft."
        )
    return notes


@dataclass
class _Table:
    """Each table gives its headings, and then its rows."""

    connection: Connection
    campaign: Campaign
    asked: TableRequest
    names: list[str] | None
    crs: str | None
    notes: dict[str, list[str]] = field(default_factory=dict)

    def collars(self) -> Iterator[Row]:
        yield "hole", "x", "y", "z", "depth_m", "crs", *map_headings(self.crs), "simulated"
        # A bare code would have a map take these metres for the grid's own feet.
        crs = f"{self.crs} in metres" if is_in_feet(self.crs) else self.crs
        for hole, end_m in self._collared():
            [on_map] = on_a_map(self.crs, [(hole.x, hole.y, hole.z)])
            place = (round(each, 6) for each in (hole.x, hole.y, hole.z))
            yield hole.name, *place, _tidy(end_m), crs, *on_map, self.campaign.simulated

    def surveys(self) -> Iterator[Row]:
        yield "hole", "depth_m", "azimuth_deg", "dip_deg", "simulated"
        for hole, end_m in self._collared():
            for depth_m, azimuth, dip in surveys.to_end(hole, end_m):
                yield hole.name, _tidy(depth_m), azimuth, 0 - dip, self.campaign.simulated

    def intervals(self) -> Iterator[Row]:
        id_, cells = self.campaign.id, attrgetter(*_INTERVAL[3:])
        others = [name for name in assays.analytes_of(self.connection, id_) if name != COPPER]
        assayed = [assays.grades(self.connection, id_, name) for name in others]
        more = [f"lab_{name}_{part}" for name in others for part in ("pct", "qualifier")]
        yield *_INTERVAL, "overlaps", *map_headings(self.crs), *minerals.HEADINGS, *more
        own_degrees = interval_store.own_degrees(self.connection, id_)
        for name, hole, own in intervals.by_hole(self.connection, self.campaign, self.names):
            if not hole:
                self._note("Holes with no collar, whose intervals are not placed", name)
            if overlapping := composites.overlapping(own):
                self._note("Holes in which intervals overlap", name)
            self._check_end(hole, max(each.depths_m[1] for each in own))
            places = on_a_map(self.crs, [(e.x, e.y, e.z) for e in own])
            for each, on_map in zip(own, places, strict=True):
                key, degrees = each.sample_key, on_map[:2]
                yield (
                    *(name, *map(_tidy, each.depths_m), *cells(each), key in overlapping),
                    *(own_degrees.get(key, degrees) if degrees[0] is None else degrees),
                    *on_map[2:],
                    *minerals.cells(each.minerals),
                    *(cell for grades in assayed for cell in grades.get(key, (None, None))[:2]),
                )

    def composites(self) -> Iterator[Row]:
        asked, cells, count = self.asked, attrgetter(*_COMPOSITE[2:-1]), 0
        assert asked.length_m
        by_bench, floor_m = asked.table == "benches", asked.floor_m or 0
        yield (
            "hole",
            *_COMPOSITE,
            "x",
            "y",
            "z",
            *map_headings(self.crs),
            *["bench_floor_m"] * by_bench,
        )
        found = intervals.by_hole(self.connection, self.campaign, self.names, with_minerals=False)
        for name, hole, own in found:
            if by_bench and not hole:
                self._note("Holes left out, since they have no collar", name)
                continue
            cuts_m = self._cuts(name, hole if by_bench else None, own)
            if (count := count + len(cuts_m)) > MOST_COMPOSITES:
                raise TooLargeError(
                    f"That is over {MOST_COMPOSITES:,} composites. Use longer ones."
                )
            self._check_end(hole, max(each.depths_m[1] for each in own))
            if composites.overlapping(own):
                self._note("Holes in which intervals overlap, and count once", name)
            if any(each.hold for each in own) and not asked.assays_only:
                self._note(
                    "Holes with predictions that are held after a failed check or drift", name
                )
            used = [each for each in own if each.source == "assay"] if asked.assays_only else own
            made = list(composites.composites(used, cuts_m))
            middles = [(each.from_m + each.to_m) / 2 for each in made]
            points = hole.at(middles).round(4).tolist() if hole else [[None] * 3] * len(made)
            for each, point, on_map in zip(made, points, on_a_map(self.crs, points), strict=True):
                floors = ((point[2] or 0) - floor_m) // asked.length_m
                yield (
                    *(name, _tidy(each.from_m), _tidy(each.to_m), *cells(each)),
                    *(each.simulated or self.campaign.simulated, *point, *on_map),
                    *[_tidy(floor_m + floors * asked.length_m)] * by_bench,
                )

    def _cuts(self, name: str, benched: Hole | None, own: Sequence[Interval]) -> list[float]:
        assert self.asked.length_m
        top_m, bottom_m = own[0].depths_m[0], max(each.depths_m[1] for each in own)
        if max(-top_m, bottom_m) > DEEPEST_M:
            raise InvalidError(
                f"Hole {name} has a depth past {DEEPEST_M:,.0f} m. Correct that sample.", "too_deep"
            )
        if benched:
            height_m, floor_m = self.asked.length_m, self.asked.floor_m or 0
            return composites.bench_cuts(benched, bottom_m, height_m, floor_m)
        return composites.even_cuts(top_m, bottom_m, self.asked.length_m)

    def _collared(self) -> Iterator[tuple[Hole, float | None]]:
        """Each with its end. Those programs refuse an interval or a survey that lies past it."""
        found = holes.collared(self.connection, self.campaign.id, self.names)
        sampled_to = holes.sampled_to_m(self.connection, self.campaign.id)
        for name, hole in sorted(found.items()):
            self._check_end(hole, sampled_m := sampled_to.get(name) or 0)
            yield hole, max(hole.depth_m or 0, sampled_m) or None

    def _check_end(self, hole: Hole | None, sampled_m: float) -> None:
        """Depths in feet that were loaded as metres show in this way."""
        if hole and hole.depth_m and sampled_m > hole.depth_m + _PAST_THE_END_M:
            self._note("Holes with samples past the depth that their collar gives", hole.name)

    def _note(self, what: str, hole: str) -> None:
        self.notes.setdefault(what, []).append(hole)


def _tidy(metres: float | None) -> float | None:
    """Without the trail of digits that a conversion from feet leaves."""
    return metres and round(metres, 6)
