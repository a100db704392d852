"""Each limit gives a quick refusal that names it, on a server whose memory and time are capped."""

import io
import json
import re
import resource
import socket
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
import pytest

from app import limits
from app.limits import MB
from drivers.formats import limits as file_limits
from models import modelfile
from tests.app.promises.stock import ok, scan_upload, sonar, spectrum
from tests.app.service import ADMIN_KEY, PROGRAM, client, environment, problem, server_process

RESERVED_CAP_MB, RESIDENT_CAP_MB, CPU_CAP_S = 4096, 900, 90
JSON = {"Content-Type": "application/json"}
NPY = {"Content-Type": "application/x-npy"}
PREDICT = "/api/v1/predict/copper?campaign=demo"
# Random text must not choose a folder to write to, a file to read or a port to open.
REACH_THE_MACHINE = (
    "PUT /api/v1/admin/backups",
    "POST /api/v1/admin/merges",
    "PUT /api/v1/admin/instrument",
)


@pytest.fixture(scope="module")
def capped_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    with server_process(environment(folder / "data"), folder / "log") as api:
        resource.prlimit(api.process.pid, resource.RLIMIT_DATA, (RESERVED_CAP_MB * MB,) * 2)
        resource.prlimit(api.process.pid, resource.RLIMIT_CPU, (CPU_CAP_S,) * 2)
        yield api


@pytest.fixture
def capped(capped_server):
    yield capped_server
    assert peak_mb(capped_server) < RESIDENT_CAP_MB
    ok(capped_server.post("/api/v1/sonar", json=sonar()))


def names(reply, status, code, word):
    assert word in problem(reply, status, code)["detail"]


def peak_mb(api):
    status = Path(f"/proc/{api.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024


def opened(api, path, length):
    """A connection that has sent the head of a POST, and none of its body."""
    connection = socket.create_connection((api.base_url.host, api.base_url.port), timeout=60)
    head = f"POST {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {ADMIN_KEY}\r\n"
    connection.sendall(f"{head}Content-Length: {length}\r\nConnection: close\r\n\r\n".encode())
    return connection


def answer_on(connection):
    with connection, connection.makefile() as answer:
        return answer.read()


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def zip_of(name, megabytes):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb:
        bomb.writestr("xl/workbook.xml", "")
        with bomb.open(name, "w") as entry:
            for _ in range(megabytes):
                entry.write(bytes(MB))
    return file.getvalue()


@pytest.mark.parametrize(
    ("path", "limit", "named"),
    [
        ("/signin", limits.KEYLESS_BYTES, "16 kB"),
        ("/api/v1/spectra", limits.JSON_BYTES, "2 MB"),
        ("/api/v1/admin/campaigns", limits.JSON_BYTES, "2 MB"),
        (PREDICT, limits.BATCH_BYTES, "128 MB"),
        ("/api/v1/admin/models", limits.UPLOAD_BYTES, "256 MB"),
    ],
)
def test_a_body_past_its_limit_is_refused_declared_or_chunked(capped, path, limit, named):
    unread = answer_on(opened(capped, path, limit + 1))
    assert unread.startswith("HTTP/1.1 413")
    assert named in unread
    chunks = (b"a" * MB for _ in range(limit // MB + 1))
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    names(capped.post(path, content=chunks, headers=form), 413, "too_large", named)


def test_endless_headers_are_cut_off(capped):
    sent_mb = 0
    address = capped.base_url.host, capped.base_url.port
    with socket.create_connection(address, timeout=60) as connection, suppress(ConnectionError):
        connection.sendall(b"GET /healthz HTTP/1.1\r\nX-Long: ")
        while sent_mb < 64:
            connection.sendall(b"a" * MB)
            sent_mb += 1
    assert sent_mb < 64


def test_rows_bands_and_values(capped):
    rows, bands = limits.BATCH_ROWS + 1, limits.BANDS + 1
    names(capped.post(PREDICT, json={"spectra": [[0.5]] * rows}), 413, "too_large", "rows")
    names(capped.post(PREDICT, json={"spectra": [[0.5] * bands]}), 413, "too_large", "bands")
    single = capped.post("/api/v1/spectra", json=spectrum(reflectance=[1] * bands))
    names(single, 422, "invalid_fields", f"{limits.BANDS:,}")
    for shape, word in {(rows, 1): "rows", (1, bands): "bands", (1000, 16_001): "values"}.items():
        names(
            capped.post(PREDICT, content=npy(np.zeros(shape, "u1")), headers=NPY),
            413,
            "too_large",
            word,
        )
    endless = b'{"spectra": [[' + b"0," * (limits.BATCH_BYTES // 2 - 16) + b"0]]}"
    names(capped.post(PREDICT, content=endless, headers=JSON), 413, "too_large", "values")
    assert capped.get(f"/api/v1/measurements?limit={limits.PAGE_ROWS + 1}").status_code == 422


def test_too_many_files(capped):
    files = [("files", (f"{number}.sig", b"x")) for number in range(limits.UPLOAD_FILES + 1)]
    names(capped.post("/api/v1/imports", files=files), 400, "bad_request", str(limits.UPLOAD_FILES))


@pytest.mark.parametrize(
    ("path", "field", "limit"),
    [
        ("/api/v1/spectra", "reflectance", limits.JSON_BYTES),
        ("/api/v1/admin/campaigns", "panel", limits.JSON_BYTES),
        (PREDICT, "spectra", limits.BATCH_BYTES),
    ],
)
def test_deep_json(capped, path, field, limit):
    def nested(depth):
        body = f'{{"{field}":'.encode() + b"[" * depth + b"]" * depth + b"}"
        return capped.post(path, content=body, headers=JSON)

    names(nested(1000), 422, "invalid_fields", field)
    names(nested(1100), 422, "bad_json", "depth")
    assert nested(limit // 2 - 16).json()["code"] in ("bad_json", "too_large")


def test_files_that_unpack_to_far_more(capped):
    workbook = zip_of("xl/sharedStrings.xml", file_limits.MAX_WORKBOOK_BYTES // MB + 1)
    report = ok(capped.post("/api/v1/imports", files={"files": ("bomb.xlsx", workbook)}))
    assert "unpacked" in report["failed"][0]["error"]
    sheet = {"file": ("bomb.xlsx", workbook)}
    names(
        capped.post("/api/v1/admin/campaigns/demo/assays", files=sheet), 422, "bad_file", "unpacked"
    )
    model = zip_of("model.npy", modelfile.MAX_BYTES // MB + 1)
    names(capped.post("/api/v1/admin/models", content=model), 422, "bad_model_file", "unpacked")


def test_many_large_bodies_at_once_take_turns(capped):
    """Together they are larger than the cap, and none is turned away for that."""
    megabytes, senders = 100, 16
    length = {"Content-Length": str(megabytes * MB)}

    def send(_):
        with client(capped.base_url) as api:
            chunks = (bytes(MB) for _ in range(megabytes))
            return api.post(PREDICT, content=chunks, headers=NPY | length)

    assert megabytes * senders > RESIDENT_CAP_MB
    with ThreadPoolExecutor(senders) as pool:
        answers = pool.map(send, range(senders))
        ok(capped.post("/api/v1/spectra", json=spectrum()))
        for answer in answers:
            names(answer, 422, "bad_npy", ".npy")


def test_the_largest_json_batch_stays_under_600_mb(capped):
    row = json.dumps([round(each, 5) for each in spectrum()["reflectance"]], separators=(",", ":"))
    rows = min(limits.BATCH_VALUES // (row.count(",") + 1), limits.BATCH_BYTES // (len(row) + 2))
    body = f'{{"spectra":[{",".join([row] * rows)}]}}'
    Path(f"/proc/{capped.process.pid}/clear_refs").write_text("5")  # Forgets the earlier peak.
    assert ok(capped.post(PREDICT, content=body, headers=JSON))["status"] == ["ok"] * rows
    assert peak_mb(capped) < 600


def test_a_large_upload_with_a_key_arrives_whole(capped):
    files = [("files", ("film.mp4", bytes(20 * MB))), *scan_upload("after the film")]
    sent = capped.post("/api/v1/imports", files=files, headers={"Idempotency-Key": "film"})
    assert (ok(sent)["imported"], ok(sent)["failed"]) == (1, [])


def test_slow_small_uploads_hold_up_nobody(sqlite_api):
    with ExitStack() as stack:
        for _ in range(3):
            stack.enter_context(opened(sqlite_api, "/api/v1/admin/models", 40_000)).sendall(b"PK")
        ok(sqlite_api.get("/healthz"))
        sent = sqlite_api.post(
            "/api/v1/imports", files=scan_upload("a"), timeout=limits.STALL_S / 2
        )
        assert ok(sent)["imported"] == 1


def test_a_sender_that_stalls_gives_up_its_turn(sqlite_api, monkeypatch):
    monkeypatch.setattr(limits, "STALL_S", 0.5)
    stalled = opened(sqlite_api, "/api/v1/admin/models", limits.UPLOAD_BYTES)
    assert answer_on(stalled).startswith("HTTP/1.1 408")
    monkeypatch.undo()
    assert ok(sqlite_api.post("/api/v1/imports", files=scan_upload("rock")))["imported"] == 1


@pytest.mark.long
def test_schemathesis_finds_no_500(sqlite_api, tmp_path):
    described = ok(sqlite_api.get("/openapi.json"))
    for method, path in map(str.split, REACH_THE_MACHINE):
        del described["paths"][path][method.lower()]  # Fails if the route has been renamed.
    (tmp_path / "openapi.json").write_text(json.dumps(described))
    (tmp_path / "schemathesis.toml").write_text('[parameters]\n"path.name" = "demo"\n')
    options = "--checks not_a_server_error --phases fuzzing --max-examples 5 --seed 1 --no-shrink"
    options += " --request-timeout 120 --suppress-health-check too_slow"
    command = [Path(PROGRAM).with_name("st"), "run", "openapi.json", *options.split()]
    target = ["--url", str(sqlite_api.base_url), "-H", f"Authorization: Bearer {ADMIN_KEY}"]
    run = subprocess.run([*command, *target], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
