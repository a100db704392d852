"""Commands that need no database."""

import sys
from dataclasses import replace
from itertools import compress
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.common import InputFile, pair, print_json, progress_bar, writing
from app.errors import InvalidError

if TYPE_CHECKING:
    from drivers.formats.table import Table
    from drivers.scan import Scan

commands = typer.Typer()
_PANEL = "Without a database"


@commands.command(rich_help_panel=_PANEL)
def read(
    file: InputFile,
    cuts: Annotated[
        str | None, typer.Option(metavar="A,B", help="Join detectors at these nm.")
    ] = None,
    match: Annotated[
        str | None,
        typer.Option(metavar="LO,HI", help="Match the first two detectors in this range."),
    ] = None,
) -> None:
    """Print one instrument file, or a table of one spectrum, as JSON."""
    from drivers.formats.reading import read_file
    from drivers.reflectance.splice import splice
    from drivers.scan import Scan

    scan = read_file(file.name, file.read_bytes())
    if not isinstance(scan, Scan):
        scan = _as_scan(scan)
    spliced = splice(scan, pair(cuts), pair(match))
    print_json(
        {
            "format": scan.format,
            "instrument": scan.instrument,
            "taken_at": scan.taken_at,
            "reference_taken_at": scan.reference_taken_at,
            "latitude": scan.latitude,
            "longitude": scan.longitude,
            "notes": scan.notes + spliced.notes,
            "header": scan.header,
            "wavelengths_nm": spliced.wavelengths_nm.tolist(),
            "reflectance": spliced.reflectance.tolist(),
        }
    )


@commands.command(rich_help_panel=_PANEL)
def simulate(
    count: Annotated[int, typer.Option(min=1, max=100_000)],
    out: Annotated[Path, typer.Option()],
    seed: Annotated[int | None, typer.Option(min=0, help="By default, new ore each time.")] = None,
) -> None:
    """Write a table of simulated ore: id, cu_pct, then one column a wavelength."""
    import secrets

    from app.csv_text import write_spectra
    from drivers.simulator import ore

    seed = secrets.randbelow(10**6) if seed is None else seed
    grid, rows, grades = ore.simulate(count, seed)
    fields = ((f"SIM-{seed}-{n:05}", round(grade, 4)) for n, grade in enumerate(grades.tolist(), 1))
    with writing(out) as file:
        write_spectra(("id", "cu_pct"), grid, zip(fields, rows.round(6), strict=True), file)
    print(f"Wrote {count} rows of simulated ore to {out}")


@commands.command(rich_help_panel=_PANEL)
def train(
    table: InputFile,
    target: Annotated[str, typer.Option(help="The column to predict.")],
    out: Annotated[Path, typer.Option(help="The model file. Its plot is saved beside it.")],
    group: Annotated[
        str | None, typer.Option(help="The column that tells which rows are one sample.")
    ] = None,
    method: Annotated[
        str | None,
        typer.Option(
            help="vtelm, vtelm-paper, telm, elm, pls, socpnn-g, socpnn-g-paper or socpnn."
        ),
    ] = None,
    copper_unit: Annotated[
        Literal["pct", "ppm"] | None, typer.Option(help="Says that the target is copper.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Fit a model file to a table, and print how it did in cross-validation."""
    from app.domain.sample import SIMULATED_PREFIX
    from app.reporting.validation_plot import plot_svg
    from models import modelfile, report, training

    found = _with_target(_table(table), target)
    numbers = found.numbers(target)
    texts = (cell for column in found.fields.values() for cell in column)
    with writing(out) as file, progress_bar("Training") as progress:
        model = training.train(
            found.values,
            found.column(target) if numbers is None else numbers,
            wavelengths_nm=found.wavelengths_nm,
            ids=found.ids,
            groups=found.column(group) if group else None,
            target_name=target,
            method=method,
            copper_unit=copper_unit,
            simulated=any(text.startswith(SIMULATED_PREFIX) for text in texts),
            provenance=f"Trained on {table.name}",
            seed=seed,
            progress=progress,
        )
        file.write(modelfile.dump(model))
    print(f"{report.summary(model)}\n\nModel: {out}")
    if out.is_file():
        plot = out.with_name(f"{out.name}.svg")
        plot.write_text(plot_svg(model), encoding="utf-8")
        print(f"Plot:  {plot}")


@commands.command(rich_help_panel=_PANEL)
def predict(
    table: InputFile,
    model: Annotated[Path, typer.Option(exists=True, dir_okay=False)],
    force: Annotated[
        bool, typer.Option("--force", help="Give values for rows that are out of domain too.")
    ] = False,
) -> None:
    """Print id,value,low,high,status for each row of a table, in the target's own unit."""
    from app.csv_text import csv_line
    from models import modelfile

    loaded = modelfile.load(model.read_bytes())
    found = _table(table)
    said = loaded.predict(found.values, found.wavelengths_nm)
    lines: list[tuple[object, ...]] = [("id", "value", "low", "high", "status")]
    columns = (said.value.tolist(), said.low.tolist(), said.high.tolist())
    for row, (id_, *numbers) in enumerate(zip(found.ids, *columns, strict=True)):
        if row in said.problems or not (force or said.in_domain[row]):
            numbers = [None] * 3
        elif loaded.card.labels:
            numbers = [loaded.card.labels[numbers[0] >= 0.5], None, None]
        lines.append((id_, *numbers, "ok" if said.in_domain[row] else "out_of_domain"))
    if len(said.problems) < len(found.ids):
        sys.stdout.buffer.writelines(map(csv_line, lines))
    if loaded.card.simulated:
        print("This model was trained on simulated data.", file=sys.stderr)
    if faults := [f"row {found.ids[row]}: {why}" for row, why in said.problems.items()]:
        raise InvalidError("\n".join([f"{len(faults)} rows could not be scored.", *faults[:10]]))


@commands.command(rich_help_panel=_PANEL)
def emulate(
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="A loopback port, in place of a pseudo-terminal."),
    ] = None,
) -> None:
    """Serve the HR-1024 emulator, which sees simulated ore."""
    from drivers.simulator.serving import serve

    def announce(url: str) -> None:
        print(f"ORELIGHT_INSTRUMENT=serial:{url}\nORELIGHT_SERIAL_PROFILE=emulator", flush=True)

    serve(port, announce)


def _as_scan(table: "Table") -> "Scan":
    from drivers.scan import Scan
    from models.model import PERCENT_MEDIAN

    if len(table.ids) != 1 or table.wavelengths_nm is None:
        raise InvalidError(f"{table.name} is a table, not one spectrum. Use import or predict.")
    values = table.values[0]
    if (values > PERCENT_MEDIAN).sum() > (values <= PERCENT_MEDIAN).sum():
        raise InvalidError(
            f"{table.name} seems to hold percent or counts. Reflectance is a fraction from 0 to 1, "
            "so divide percent by 100."
        )
    return Scan("table", "", table.wavelengths_nm, values, notes=table.notes)


def _table(path: Path) -> "Table":
    from drivers.formats.reading import read_file
    from drivers.scan import Scan

    found = read_file(path.name, path.read_bytes())
    if isinstance(found, Scan):
        raise InvalidError(
            f"{path.name} is an instrument's file, not a table. Use import, which also judges "
            "the scan and its white reference."
        )
    return found


def _with_target(table: "Table", target: str) -> "Table":
    """Without the rows whose target is blank, as those not yet assayed are in an export."""
    numbers = table.numbers(target)
    filled = (
        [*map(bool, table.column(target))] if numbers is None else [not isnan(n) for n in numbers]
    )
    if not any(filled):
        raise InvalidError(f"{table.name}: the target {target!r} is missing in every row.")
    if all(filled):
        return table
    blank = [id_ for id_, has in zip(table.ids, filled, strict=True) if not has]
    shown = ", ".join(blank[:5]) + (", ..." if len(blank) > 5 else "")
    print(f"Left out {len(blank)} of {len(filled)} rows, in which {target!r} is missing: {shown}")
    return replace(
        table,
        ids=tuple(compress(table.ids, filled)),
        values=table.values[filled],
        fields={name: tuple(compress(cells, filled)) for name, cells in table.fields.items()},
    )
