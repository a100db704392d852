"""Commands that run and look after the service."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.common import InputFile, InstrumentOption, ProfileOption, the_site
from app.cli.lifetime import until_stopped
from app.cli.working import working

commands = typer.Typer()
_PANEL = "Service"
Port = Annotated[int, typer.Option(min=0, max=65535)]
PemFile = Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="A PEM file.")]


@commands.command(rich_help_panel=_PANEL)
def serve(
    host: Annotated[
        str | None, typer.Option(help="By default 127.0.0.1, or with --tablet every address.")
    ] = None,
    port: Port = 8000,
    tablet: Annotated[
        bool,
        typer.Option(
            "--tablet", help="Also serve tablets over TLS, and show a QR code to sign in."
        ),
    ] = False,
    tablet_port: Port = 8443,
    tls_cert: PemFile = None,
    tls_key: PemFile = None,
    instrument: InstrumentOption = None,
    serial_profile: ProfileOption = None,
) -> None:
    """Serve the pages and the API, and show how to sign in."""
    if tls_key and not tls_cert:
        raise typer.BadParameter("--tls-key needs --tls-cert")
    if tablet and tls_cert:
        raise typer.BadParameter("--tablet makes its own certificate, so leave out --tls-cert")
    with (
        until_stopped() as say,
        the_site(instrument=instrument, serial_profile=serial_profile) as site,
    ):
        from app import serving

        where = serving.Listening(host, port, tls_cert, tls_key, tablet_port if tablet else None)
        serving.serve(site, where, say)


@commands.command(rich_help_panel=_PANEL)
def key(
    admin: Annotated[bool, typer.Option("--admin", help="The admin's key.")] = False,
    rotate: Annotated[
        bool, typer.Option("--rotate", help="Replace it first, which signs that role out.")
    ] = False,
) -> None:
    """Print the operator's key, for `Authorization: Bearer $(orelight key)`."""
    from app.keys import Keys
    from app.settings import Settings

    keys = Keys(Settings())
    print((keys.rotate if rotate else keys.key)("admin" if admin else "operator"))


@commands.command(rich_help_panel=_PANEL)
def worker() -> None:
    """Work on jobs, such as re-scoring and calibration, until stopped."""
    import time

    from app.jobs.worker import Worker

    with until_stopped() as say, the_site() as site, Worker(site).working():
        say("Waiting for jobs.")
        while True:
            time.sleep(3600)


@commands.command(rich_help_panel=_PANEL)
def backup(
    file: Annotated[Path | None, typer.Argument(help="By default, named by the time.")] = None,
) -> None:
    """Copy everything stored into one new file. The service may go on running."""
    from datetime import datetime

    from app.settings import Settings
    from app.workspace import backups

    file = file or Path(f"orelight-{datetime.now():%Y%m%d-%H%M%S}.backup")
    with working("Backing up"):
        backups.back_up(Settings(), file)
    print(f"Backed up to {file}")


@commands.command(rich_help_panel=_PANEL)
def restore(
    file: InputFile,
    replace: Annotated[
        bool,
        typer.Option("--replace", help="Replace what it holds now, and keep a dated copy of that."),
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only check the backup, and say what would be lost.")
    ] = False,
) -> None:
    """Restore a backup into an empty SQLite or Postgres database."""
    from app.settings import Settings
    from app.workspace import backups

    if dry_run:
        with working("Checking the backup"):
            loss = backups.preview(Settings(), file)
        print(loss)
        return
    with working("Restoring"):
        backups.restore(Settings(), file, replace=replace, say=print)
    with the_site():  # Works out the holds of an earlier release's data, for a running server.
        print(f"Restored {file}")


@commands.command(rich_help_panel=_PANEL)
def doctor(host: str = "127.0.0.1", port: Port = 8000) -> None:
    """Check the disk, the keys, the web port, the database, models, jobs and the instrument."""
    from app.settings import Settings
    from app.workspace.doctor import examine

    with working("Checking"):
        findings = list(examine(Settings(), host, port))
    for subject, ok, text in findings:
        print(f"{'ok  ' if ok else 'FAIL'} {subject}: {text}")
    raise typer.Exit(not all(finding.ok for finding in findings))
