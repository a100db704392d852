"""Commands that need no database."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli import offline_models
from app.cli.common import InputFile, pair, print_json, writing
from app.cli.offline_models import PANEL
from app.errors import InvalidError

if TYPE_CHECKING:
    from drivers.formats.table import Table
    from drivers.scan import Scan

commands = typer.Typer()
commands.add_typer(offline_models.commands)

Wetness = Annotated[
    float, typer.Option("--wet", min=0, max=1, help="How wet the rock is: 0 as usual, 1 soaked.")
]
Shift = Annotated[
    float, typer.Option("--shift", min=-20, max=20, metavar="NM", help="Shift the wavelengths.")
]
SecondInstrument = Annotated[
    bool, typer.Option("--second-instrument", help="Another unit, with its own serial number.")
]


@commands.command(rich_help_panel=PANEL)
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


@commands.command(rich_help_panel=PANEL)
def simulate(
    count: Annotated[int, typer.Option(min=1, max=100_000)],
    out: Annotated[Path, typer.Option()],
    seed: Annotated[int | None, typer.Option(min=0, help="By default, new ore each time.")] = None,
    wet: Wetness = 0.0,
    shift_nm: Shift = 0.0,
    second_instrument: SecondInstrument = False,
) -> None:
    """Write a table of simulated ore: id, cu_pct, then one column a wavelength.

    A seed gives the same rocks and ids under any conditions, so a short table can serve as rescans.
    """
    import secrets

    from app.csv_text import write_spectra
    from drivers.simulator import ore
    from drivers.simulator.conditions import Conditions

    seed = secrets.randbelow(10**6) if seed is None else seed
    grid, rows, grades = ore.numbered(count, seed, Conditions(wet, shift_nm, second_instrument))
    fields = ((f"SIM-{seed}-{n:05}", round(grade, 4)) for n, grade in enumerate(grades.tolist(), 1))
    with writing(out) as file:
        write_spectra(("id", "cu_pct"), grid, zip(fields, rows.round(6), strict=True), file)
    print(f"Wrote {count} rows of simulated ore to {out}")


@commands.command(rich_help_panel=PANEL)
def emulate(
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="A loopback port, in place of a pseudo-terminal."),
    ] = None,
    wet: Wetness = 0.0,
    shift_nm: Shift = 0.0,
    second_instrument: SecondInstrument = False,
) -> None:
    """Serve the HR-1024 emulator, which sees simulated ore."""
    from drivers.clock import SYSTEM_CLOCK
    from drivers.simulator.conditions import Conditions
    from drivers.simulator.emulator import Emulator
    from drivers.simulator.scene import Scene
    from drivers.simulator.serving import serve

    def announce(url: str) -> None:
        print(f"ORELIGHT_INSTRUMENT=serial:{url}\nORELIGHT_SERIAL_PROFILE=emulator", flush=True)

    conditions = Conditions(wet, shift_nm, second_instrument)
    serve(port, announce, Emulator(Scene(SYSTEM_CLOCK, conditions=conditions)))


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
