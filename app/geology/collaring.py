"""Loading collars and surveys. A line at fault is reported, and the rest load."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from app.change import Change, changing
from app.domain.campaign import Campaign
from app.domain.events import Actor, Event
from app.domain.hole import Hole, Survey
from app.domain.spelling import fold
from app.domain.values import Name, Value, checked
from app.errors import ConflictError, InvalidError, NotFoundError
from app.geology.grids import Grid, grid_of
from app.geology.hole_files import LOCAL, File, HoleOptions, collars_in, surveys_in
from app.geology.hole_report import HoleReport, Problem, a_few, moves
from app.geology.surveys import from_collar
from app.site import Site
from app.store import campaigns, holes, scans
from app.store.database import Connection
from drivers.formats.holes import collars as collar_format
from drivers.formats.holes.listing import Listing
from models.desurvey import SurveyError

_FARTHEST_M = 1e8


@dataclass(frozen=True)
class HolesLoaded(Event):
    files: dict[str, str]
    added: int
    replaced: dict[str, Hole]


@dataclass(frozen=True)
class CollarRemoved(Event):
    was: Hole


class _Named(Value):
    hole: Name


def load(
    site: Site,
    campaign_name: str,
    collars: File | None,
    surveys: File | None,
    options: HoleOptions,
    actor: Actor,
) -> HoleReport:
    """A hole's surveys replace all that it had. A hole that they don't name keeps its own."""
    if not (collars or surveys):
        raise InvalidError("Give a table of collars, a table of surveys, or both.", "no_file")
    if options.dry_run:
        with site.read() as connection:
            campaign = campaigns.get(connection, campaign_name)
            return _planned(connection, campaign, collars, surveys, options)[0]
    with changing(site, actor) as change:
        campaign = change.campaign(campaign_name)
        report, new, replaced = _planned(change.connection, campaign, collars, surveys, options)
        if new:
            files = {scans.digest_of(each.content): each for each in (collars, surveys) if each}
            _store(change, campaign, new, files)
            names = {id_: each.name for id_, each in files.items()}
            change.record(campaign, HolesLoaded(campaign.name, names, len(report.added), replaced))
        return change.answer(replace(report, stored=True))


def remove(site: Site, campaign_name: str, name: str, actor: Actor) -> Hole:
    """Its samples stay, with no place."""
    with changing(site, actor) as change:
        campaign = change.campaign(campaign_name)
        spelt = holes.spelt(change.connection, campaign.id, [name]).values()
        for hole in holes.collared(change.connection, campaign.id, spelt).values():
            holes.remove_collar(change.connection, campaign.id, hole.name)
            change.record(campaign, CollarRemoved(hole.name, hole))
            return change.answer(hole)
    raise NotFoundError(f"There is no collar of a hole named {name!r}.", "no_such_hole")


def _store(change: Change, campaign: Campaign, new: list[Hole], files: dict[str, File]) -> None:
    holes.ensure(change.connection, campaign.id, [hole.name for hole in new])
    holes.put(change.connection, campaign.id, new)
    scans.add_files(change.connection, {id_: each.content for id_, each in files.items()})


def _planned(
    connection: Connection,
    campaign: Campaign,
    collars: File | None,
    surveys: File | None,
    options: HoleOptions,
) -> tuple[HoleReport, list[Hole], dict[str, Hole]]:
    """The report, the holes to store, and those that they replace."""
    campaign.require_open()
    stored = {fold(name): hole for name, hole in holes.collared(connection, campaign.id).items()}
    was = holes.crs_of(connection, campaign.id)
    crs = was if options.crs is None else _crs(options.crs)
    report, grid = HoleReport(crs=crs), grid_of(crs) if crs else None
    report.notes.append(f"Coordinates are in {f'{crs}, {grid.name}' if grid else 'a local grid'}.")
    if grid and not grid.exactly:
        report.notes.append("No shift from its datum to WGS 84 is known, so it gives no latitudes.")
    report.notes += ["Lengths are metres where a heading states no unit."] * (not options.feet)
    given: dict[str, Hole] = {}
    if collars:
        report.read(collars, listing := collars_in(collars, options, grid))
        given = dict(_collars(collars, listing, grid, report))
    if crs != was and (others := sorted(stored[key].name for key in stored.keys() - given.keys())):
        raise ConflictError(
            f"The campaign's holes are in {was or 'a local grid'}, and all must share one grid. "
            f"To change it, load every collar again. {len(others)} are lacking or at fault, "
            f"such as {others[0]}.",
            "other_crs",
        )
    surveyed = _add_surveys(surveys, options, given, stored, report) if surveys else set()
    for key in given.keys() & stored.keys() - surveyed:
        # A collar's own direction is a plan, and doesn't replace what was surveyed below it.
        kept, start = stored[key].surveys, given[key].surveys
        if any(depth for depth, *_ in kept):
            given[key] = replace(given[key], surveys=from_collar(kept, start))
        else:
            given[key] = replace(given[key], surveys=start or kept)
    spelt = holes.spelt(connection, campaign.id, [hole.name for hole in given.values()])
    new = {k: replace(e, name=spelt.get(e.name, e.name), crs=crs) for k, e in given.items()}
    replaced = {e.name: stored[k] for k, e in new.items() if stored.get(k, e) != e}
    report.added = [hole.name for key, hole in new.items() if key not in stored]
    report.changed, report.unchanged = list(replaced), len(new) - len(report.added) - len(replaced)
    if vertical := [hole.name for hole in new.values() if not hole.surveys]:
        report.notes.append(f"With no survey, and so taken as vertical: {a_few(vertical)}.")
    if moved := moves([(new[key], stored[key]) for key in new if key in stored]):
        report.notes.append(f"Collars that move from where they were: {a_few(moved)}.")
    report.problems.sort(key=lambda each: (each.file, each.line))
    return report, [hole for key, hole in new.items() if hole != stored.get(key)], replaced


def _crs(asked: str) -> str | None:
    return None if asked == LOCAL else f"EPSG:{asked.removeprefix('EPSG:')}"


def _collars(
    file: File, listing: Listing[collar_format.Collar], grid: Grid | None, report: HoleReport
) -> Iterator[tuple[str, Hole]]:
    lines: dict[str, int] = {}
    for each in listing.rows:
        try:
            name = checked(_Named, {"hole": each.hole}).hole
            if (first := lines.setdefault(fold(name), each.line)) != each.line:
                raise InvalidError(f"Hole {name} is already on line {first}.")
            _check_place(name, each, grid)
        except InvalidError as error:
            report.problems.append(Problem(file.name, each.line, str(error)))
            continue
        azimuth, dip = each.azimuth_deg or 0.0, each.dip_down_deg
        start = () if dip is None else ((0.0, azimuth, dip),)
        yield fold(name), Hole(name, each.x_m, each.y_m, each.z_m, each.length_m, start)


def _check_place(name: str, collar: collar_format.Collar, grid: Grid | None) -> None:
    if max(map(abs, (collar.x_m, collar.y_m, collar.z_m))) > _FARTHEST_M:
        raise InvalidError(f"Hole {name} has a coordinate that is larger than the Earth.")
    if grid and not grid.covers(collar.x_m, collar.y_m):
        raise InvalidError(
            f"Hole {name} lies far outside {grid.name}. Check the grid, and that easting and "
            "northing are not swapped."
        )


def _add_surveys(
    file: File,
    options: HoleOptions,
    given: dict[str, Hole],
    stored: dict[str, Hole],
    report: HoleReport,
) -> set[str]:
    """Returns the holes that it names. One whose surveys give no path is taken out of `given`."""
    report.read(file, listing := surveys_in(file, options))
    by_hole = defaultdict(list)
    for each in listing.rows:
        by_hole[fold(each.hole)].append(each)
    for name, line in listing.holes_at_fault.items():
        if fold(name) not in by_hole and fold(name) in given:
            del given[fold(name)]
            cause = f"Hole {name} is left out, since none of its surveys could be read."
            report.problems.append(Problem(file.name, line, cause))
    for key, own in by_hole.items():
        path: list[Survey] = sorted({(e.depth_m, e.azimuth_deg, e.dip_down_deg) for e in own})
        try:
            if not (hole := given.pop(key, None) or stored.get(key)):
                raise SurveyError("it has no collar")
            hole = replace(hole, surveys=from_collar(path, hole.surveys))
            hole.at([])
        except SurveyError as error:
            cause = f"Hole {own[0].hole} is left out: {error}."
            report.problems.append(Problem(file.name, own[0].line, cause))
            continue
        given[key] = hole
        report.surveys += len(own)
    return set(by_hole)
