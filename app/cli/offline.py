"""Commands that need no database."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from app import progress
from app.cli import offline_models
from app.cli.common import writing
from app.cli.offline_models import PANEL
from app.cli.working import working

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
    with working("Simulating"), writing(out) as file:
        grid, rows, grades = ore.numbered(count, seed, Conditions(wet, shift_nm, second_instrument))
        ids = [f"SIM-{seed}-{n:05}" for n in range(1, count + 1)]
        fields = zip(
            progress.counted("Writing", ids), (round(g, 4) for g in grades.tolist()), strict=True
        )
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
        command = f"orelight serve --instrument serial:{url} --serial-profile emulator"
        print(f"Connect with: {command}", file=sys.stderr, flush=True)
        print(f"ORELIGHT_INSTRUMENT=serial:{url}\nORELIGHT_SERIAL_PROFILE=emulator", flush=True)

    conditions = Conditions(wet, shift_nm, second_instrument)
    serve(port, announce, Emulator(Scene(SYSTEM_CLOCK, conditions=conditions)))
