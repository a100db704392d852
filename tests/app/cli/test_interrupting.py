import signal

import pytest
import typer

from app import progress
from app.calibration import rescoring
from app.cli.working import wait_for_job, working
from app.domain.events import CLI
from app.jobs import following
from app.jobs.worker import Worker
from app.workspace import demo
from app.workspace.opening import open_site
from tests.app.service import settings_of


def ctrl_c(*_):
    signal.raise_signal(signal.SIGINT)


def test_ctrl_c_stops_work_at_once_unless_it_is_being_stored(capsys):
    with pytest.raises(typer.Exit) as ended, working("Loading"):
        ctrl_c()
    assert ended.value.exit_code == 130
    assert capsys.readouterr().err == "Cancelled. Nothing was changed.\n"

    with working("Loading"):
        progress.committing()
        ctrl_c()
    assert "it was finished" in capsys.readouterr().err

    with pytest.raises(typer.Exit), working("Loading"):
        progress.committing()
        ctrl_c(), ctrl_c()
    assert "audit trail" in capsys.readouterr().err


def test_ctrl_c_cancels_a_job_so_that_no_server_takes_it_up(sqlite_env, opened_once, monkeypatch):
    opened_once(sqlite_env)
    with open_site(settings_of(sqlite_env)) as site:
        demo.fill(site, CLI)
        job = rescoring.start(site, rescoring.Rescore(campaign="demo"), CLI)
        monkeypatch.setattr(Worker, "_look", lambda _: None)
        monkeypatch.setattr(progress, "tell", ctrl_c)
        with pytest.raises(typer.Exit):
            wait_for_job(site, job, "Re-scoring")
        assert following.get(site, job.id).state == "cancelled"
