"""Train a model file on a table, and apply one, with no database."""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app import progress
from app.cli.common import InputFile, print_table, writing
from app.cli.working import working
from app.errors import InvalidError

if TYPE_CHECKING:
    from drivers.formats.table import Table
    from models.arrays import Floats
    from models.training import Rescans

commands = typer.Typer()
PANEL = "Without a database"


@commands.command(rich_help_panel=PANEL)
def train(
    table: InputFile,
    target: Annotated[str, typer.Option(help="The column to predict.")],
    out: Annotated[Path, typer.Option(help="The model file. Its plot is saved beside it.")],
    group: Annotated[
        str | None,
        typer.Option(help="The column whose groups are validated whole. Default: hole, or sample."),
    ] = None,
    hold_out: Annotated[
        list[str] | None,
        typer.Option(metavar="HOLE", help="Keep this hole out, and test on it. Repeatable."),
    ] = None,
    rescans: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True,
            dir_okay=False,
            metavar="TABLE",
            help="Five to ten of the same ids, scanned wet or on another instrument. Repeatable.",
        ),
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
    analyte: Annotated[
        str | None, typer.Option(help="Says which analyte the target is, such as Mo.")
    ] = None,
    unit: Annotated[Literal["pct", "ppm"] | None, typer.Option(help="The analyte's unit.")] = None,
    cutoff: Annotated[
        float | None, typer.Option(help="Report the calls at this cut-off, in the target's unit.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Fit a model file to a table, and print how it did in cross-validation."""
    import numpy as np

    from app.domain.sample import SIMULATED_PREFIX
    from app.reporting.validation_plot import plot_svg
    from models import modelfile, report, training

    with working("Reading the table"):
        found, again = _table(table), [_table(path) for path in rescans or ()]
    numbers, at_least = _numbers(found, target)
    if numbers is None and cutoff is not None:
        raise InvalidError(f"{target!r} holds labels, so it has no cut-off.")
    hole, sample = _heading(found, "hole", target), _sample_heading(found, target)
    if group:
        # It stands for the holes only so that its groups can be held out by name.
        hole = (hole or group) if hold_out else None
    sample = group or sample
    texts = (cell for each in (found, *again) for column in each.fields.values() for cell in column)
    with working("Training"), writing(out) as file:
        model = training.train(
            found.values,
            found.column(target) if numbers is None else numbers,
            wavelengths_nm=found.wavelengths_nm,
            ids=found.ids,
            target_name=target,
            groups=found.column(sample) if sample else None,
            grouped_by=group or "sample",
            holes=found.column(hole) if hole else None,
            hold_out=hold_out or (),
            at_least=np.array(at_least),
            skip_missing=True,
            rescans=[each for rescanned in again for each in _rescans(rescanned)],
            instruments=_instruments(found, target),
            method=method,
            copper_unit=copper_unit,
            analyte=analyte,
            unit=unit,
            simulated=any(text.startswith(SIMULATED_PREFIX) for text in texts),
            provenance=f"Trained on {table.name}",
            seed=seed,
            progress=partial(progress.tell, "Training"),
        )
        file.write(modelfile.dump(model))
    if not group and (column := hole if model.card.validated_by == "hole" else sample):
        print(f"The rows are grouped by the column {column!r}. Name another with --group.")
    print(f"{report.summary(model, cutoff)}\n\nModel: {out}")
    if out.is_file():
        plot = out.with_name(f"{out.name}.svg")
        plot.write_text(plot_svg(model), encoding="utf-8")
        print(f"Plot:  {plot}")


@commands.command(rich_help_panel=PANEL)
def predict(
    table: InputFile,
    model: Annotated[Path, typer.Option(exists=True, dir_okay=False)],
    force: Annotated[
        bool, typer.Option("--force", help="Give values for rows that are out of domain too.")
    ] = False,
    out: Annotated[Path | None, typer.Option(help="Write the CSV to this file.")] = None,
) -> None:
    """Print id,value,low,high,status,probability,reason for each row, in the target's own unit."""
    from collections import Counter

    from models import modelfile
    from models.reasons import REMEDIES

    if out and out.exists() and any(map(out.samefile, (table, model))):
        raise InvalidError(f"{out} is one of the inputs. Give --out another name.")
    loaded = modelfile.load(model.read_bytes())
    with working("Predicting"):
        found = _table(table)
        said = loaded.predict(found.values, found.wavelengths_nm)
    for row, instrument in enumerate(_instruments(found)):
        if (reason := loaded.card.refuses(instrument)) and row not in said.problems:
            said.in_domain[row], said.reasons[row] = False, reason
    lines: list[tuple[object, ...]] = [
        ("id", "value", "low", "high", "status", "probability", "reason")
    ]
    columns = (said.value.tolist(), said.low.tolist(), said.high.tolist())
    for row, (id_, *numbers) in enumerate(zip(found.ids, *columns, strict=True)):
        status, probability = "ok" if said.in_domain[row] else "out_of_domain", None
        if row in said.problems or not (force or said.in_domain[row]):
            numbers = [None] * 3
        elif said.probability is not None:
            numbers, probability = [said.labels[row], None, None], float(said.probability[row])
        lines.append((id_, *numbers, status, probability, said.reasons.get(row)))
    if len(said.problems) < len(found.ids):
        print_table(lines, out)
    if loaded.card.simulated:
        print("This model was trained on simulated data.", file=sys.stderr)
    refused = Counter(reason for row, reason in said.reasons.items() if row not in said.problems)
    for reason, count in refused.most_common():
        print(f"{count} of {len(found.ids)} rows, {reason}: {REMEDIES[reason]}", file=sys.stderr)
    if faults := [f"row {found.ids[row]}: {why}" for row, why in said.problems.items()]:
        raise InvalidError("\n".join([f"{len(faults)} rows could not be scored.", *faults[:10]]))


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


def _numbers(table: "Table", target: str) -> "tuple[Floats | None, list[bool]]":
    """The target as numbers, or None for labels; and which are over range, as `>10000` is."""
    cells = table.column(target)
    bare = tuple(cell.removeprefix(">") for cell in cells)
    numbers = replace(table, fields={target: bare}).numbers(target)
    return numbers, [numbers is not None and cell.startswith(">") for cell in cells]


def _rescans(table: "Table") -> "list[Rescans]":
    """One set for each instrument that the table names."""
    import numpy as np

    from models.training import Rescans

    instruments, sets = _instruments(table), []
    for serial in dict.fromkeys(instruments):
        rows = np.flatnonzero(np.array(instruments) == serial)
        name = f"{table.name} on {serial}" if serial else table.name
        ids = [table.ids[row] for row in rows]
        sets.append(Rescans(name, ids, table.values[rows], table.wavelengths_nm, serial))
    return sets


def _instruments(table: "Table", target: str | None = None) -> list[str]:
    """Each row's serial number, which is empty if it names none."""
    heading = _heading(table, "instrument", target)
    return [cell.strip() for cell in table.column(heading)] if heading else [""] * len(table.ids)


def _heading(table: "Table", role: str, target: str | None) -> str | None:
    from drivers.formats.headings import has_role, role_of

    found = [heading for heading in _filled(table, target) if has_role(heading, role)]
    return min(found, key=lambda heading: role_of(heading) or (), default=None)


def _sample_heading(table: "Table", target: str) -> str | None:
    from drivers.formats.headings import key

    found = {key(heading): heading for heading in _filled(table, target)}
    return found.get("sample") or found.get("sampleid")


def _filled(table: "Table", target: str | None) -> list[str]:
    """The headings of the columns, other than the target, that have any value."""
    taken = table.column(target) if target else None
    return [name for name, cells in table.fields.items() if any(cells) and cells is not taken]
