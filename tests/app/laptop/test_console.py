"""The console and the command line, as Windows has them."""

import io
import json
import logging
import sys
import threading
from pathlib import Path

import typer

from app import logs
from app.cli.wildcards import expanding_paths


def test_a_console_that_takes_nothing_holds_nobody_up(monkeypatch):
    released = threading.Event()

    class Selected(io.StringIO):
        def write(self, text):
            assert released.wait(60)
            return super().write(text)

    monkeypatch.setattr(sys, "stderr", stream := Selected())
    monkeypatch.setattr(logs, "LINES_HELD", 5)
    console = logs.Console()
    for number in range(20):
        console.handle(logging.makeLogRecord({"msg": f"line {number}"}))
    assert not console.drain(0.01)
    released.set()
    assert console.drain(60)
    messages = [json.loads(line)["message"] for line in stream.getvalue().splitlines()]
    [lost] = [int(each.split()[0]) for each in messages if "were lost" in each]
    assert lost + len(messages) - 1 == 20


def test_only_paths_are_expanded_and_brackets_mean_themselves(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("rock1.sig", "rock[1].sig", "rock[1]b.sig"):
        Path(name).touch()
    cli = typer.Typer()

    @cli.command()
    def read(sample_id: str, paths: list[Path], out: Path | None = None):
        return sample_id, [str(each) for each in paths], out

    def given(*typed):
        command = expanding_paths(typer.main.get_command(cli))
        return command(list(typed), standalone_mode=False)

    assert given("~12m", "rock[1].sig", "~12m") == ("~12m", ["rock[1].sig", "~12m"], None)
    assert given("*", "rock[1]*", "no*.sig") == (
        "*",
        ["rock[1].sig", "rock[1]b.sig", "no*.sig"],
        None,
    )
    assert given("A", "rock?.sig", "--out", "~/a.csv") == (
        "A",
        ["rock1.sig"],
        Path.home() / "a.csv",
    )
