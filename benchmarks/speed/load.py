"""Servers on one core, and load from the other."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

SERVER_CORE, LOAD_CORE = "0", "1"
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}

# Each request gets a sample id of its own, as in real use.
_SCRIPT = """
local body, count = io.open(os.getenv("BODY"), "rb"):read("*a"), 0
local head, tail = body:match('^(.-)@ID@(.*)$')
local run = os.time()
wrk.method, wrk.body = "POST", body
if head then
  request = function()
    count = count + 1
    return wrk.format(nil, nil, nil, head .. run .. "-" .. count .. tail)
  end
end
done = function(summary, latency)
  local e = summary.errors
  print("RESULT", summary.requests / summary.duration * 1e6, latency:percentile(99) / 1000,
        e.status + e.connect + e.read + e.write + e.timeout)
end
"""


@dataclass(frozen=True)
class Rate:
    per_s: float
    p99_ms: float | None = None


@dataclass(frozen=True)
class Server:
    pid: int
    start_s: float

    def memory_mb(self, field: str = "VmRSS") -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.partition(f"{field}:")[2].split()[0]) / 1024

    def wait_until_idle(self, for_s: float) -> None:
        """Until it has used under a twentieth of its core for so long."""
        before_s, used_s = -for_s, self._cpu_s()
        while used_s - before_s > for_s / 20:
            time.sleep(for_s)
            before_s, used_s = used_s, self._cpu_s()

    def _cpu_s(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def started(command: list[str], env: dict[str, str], ready_url: str) -> Iterator[Server]:
    with httpx.Client(trust_env=False) as client:
        began_s = time.perf_counter()
        child = subprocess.Popen(
            ["taskset", "-c", SERVER_CORE, *command],
            env=os.environ | ONE_THREAD | env,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            while not _answers(client, ready_url):
                if child.poll() is not None or time.perf_counter() - began_s > 60:
                    raise SystemExit(f"{command[0]} did not start")
                time.sleep(0.01)
            yield Server(child.pid, time.perf_counter() - began_s)
        finally:
            child.terminate()
            child.wait()


def wrk(url: str, body: bytes, headers: dict[str, str], connections: int, seconds: int) -> Rate:
    with tempfile.TemporaryDirectory() as folder:
        (script := Path(folder, "post.lua")).write_text(_SCRIPT)
        (sent := Path(folder, "body")).write_bytes(body)
        command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}", "-s", str(script), url]
        output = _load(command + _flags(headers), {"BODY": str(sent)})
    per_s, p99_ms, errors = map(float, output.partition("RESULT")[2].split())
    if errors:
        raise SystemExit(f"{errors:.0f} requests to {url} failed")
    return Rate(per_s, p99_ms)


def grpc(url: str, message: bytes, connections: int, seconds: int) -> Rate:
    with tempfile.NamedTemporaryFile() as sent:
        sent.write(b"\0" + len(message).to_bytes(4) + message)
        sent.flush()
        command = ["h2load", f"-c{connections}", f"-D{seconds}", "-d", sent.name, url]
        output = _load(command + _flags({"content-type": "application/grpc", "te": "trailers"}), {})
    # A gRPC error is a 200 with no data.
    if "(0) data" in output or " 0 failed" not in output:
        raise SystemExit(f"gRPC calls to {url} failed")
    return Rate(float(re.findall(r"([\d.]+) req/s", output)[0]))


def _answers(client: httpx.Client, url: str) -> bool:
    try:
        return client.get(url).is_success
    except httpx.TransportError:
        return False


def _flags(headers: dict[str, str]) -> list[str]:
    return [part for name, value in headers.items() for part in ("-H", f"{name}: {value}")]


def _load(command: list[str], env: dict[str, str]) -> str:
    pinned = ["taskset", "-c", LOAD_CORE, *command]
    return subprocess.check_output(pinned, env=os.environ | env, text=True)
