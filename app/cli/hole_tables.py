"""The options of `export` that ask for a table of holes."""

from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import given

if TYPE_CHECKING:
    from app.domain.filters import Filters
    from app.reporting.hole_tables import TableRequest


def _option(name: str, words: str) -> object:
    return typer.Option(name, help=words, rich_help_panel="Tables for mine planning")


Intervals = Annotated[bool, _option("--intervals", "One row a sample, with its best grade.")]
Composite = Annotated[float | None, _option("--composite", "Composites of so many metres.")]
Bench = Annotated[float | None, _option("--bench", "Composites by benches of this height.")]
Floor = Annotated[float | None, _option("--floor", "Any one bench's elevation; by default 0.")]
AssaysOnly = Annotated[bool, _option("--assays-only", "Composite no predicted grade.")]
Collars = Annotated[bool, _option("--collars", "One row a hole.")]
Surveys = Annotated[bool, _option("--surveys", "With a negative dip pointing down.")]


def table_asked(
    form: str, filters: "Filters", floor_m: float | None, assays_only: bool, **tables: float | None
) -> "TableRequest | None":
    """`tables` holds each table's option: a length, or whether it was given."""
    from app.domain.values import checked
    from app.reporting.hole_tables import TableRequest

    chosen = {name: value for name, value in given(**tables).items() if value is not False}
    if not chosen:
        if floor_m is not None or assays_only:
            raise typer.BadParameter("--floor and --assays-only go with --bench or --composite")
        return None
    if len(chosen) > 1 or form in ("spectra", "training"):
        raise typer.BadParameter("ask for one table at a time")
    if filters.model_dump(exclude_defaults=True).keys() - {"campaign", "hole"}:
        raise typer.BadParameter("a table of holes takes no filters but --campaign and --hole")
    [(table, value)] = chosen.items()
    told = given(length_m=None if value is True else value, floor_m=floor_m, hole=filters.hole)
    return checked(
        TableRequest, told | {"table": table, "format": form, "assays_only": assays_only}
    )
