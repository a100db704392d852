"""MLServer at its fastest settings, with a scikit-learn pipeline of the paper's size."""

import json
import subprocess
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.speed.load import Server, started
from drivers.scan import Floats
from tests.app.ports import free_port

PACKAGES = ["mlserver==1.7.1", "mlserver-sklearn==1.7.1", "uvloop==0.21.0", "httptools"]

# What Orelight sets for itself. Without it, MLServer's batch rate halves in some runs.
_HEAP = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}

# Run in the peer's own environment, whose versions may differ from ours.
_PREPARE = """
import joblib, numpy as np, warnings
from mlserver.grpc import dataplane_pb2 as pb
from sklearn.decomposition import PCA
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline

warnings.simplefilter("ignore")
rows, grades = np.load("rows.npy"), np.load("grades.npy")
network = MLPRegressor(hidden_layer_sizes=(46, 137), activation="tanh", max_iter=50)
joblib.dump(make_pipeline(PCA(15), network).fit(rows, grades), "model.joblib")
for count in (1, 256):
    request = pb.ModelInferRequest(model_name="copper")
    request.inputs.add(name="x", datatype="FP32", shape=rows[:count].shape)
    request.raw_input_contents.append(rows[:count].tobytes())
    open(f"grpc-{count}", "wb").write(request.SerializeToString())
"""


def install(environment: Path) -> None:
    if not (environment / "bin/mlserver").exists():
        venv.create(environment, with_pip=True)
        python = environment / "bin/python"
        # The pip that comes with Python 3.11 finds no versions that suit MLServer.
        subprocess.run([python, "-m", "pip", "install", "-q", "uv"], check=True)
        subprocess.run([python, "-m", "uv", "pip", "install", "-q", *PACKAGES], check=True)


def json_body(rows: Floats) -> bytes:
    tensor = {"name": "x", "datatype": "FP32", "shape": rows.shape, "data": rows.ravel().tolist()}
    return json.dumps({"inputs": [tensor]}).encode()


@contextmanager
def mlserver(
    environment: Path, folder: Path, rows: Floats, grades: Floats
) -> Iterator[tuple[Server, str, str]]:
    """Yields the server and its HTTP and gRPC addresses. gRPC messages are left in `folder`."""
    np.save(folder / "rows.npy", rows.astype(np.float32))
    np.save(folder / "grades.npy", grades.astype(np.float32))
    subprocess.run([environment / "bin/python", "-c", _PREPARE], cwd=folder, check=True)
    http, rpc = free_port(), free_port()
    settings = {"host": "127.0.0.1", "http_port": http, "grpc_port": rpc, "parallel_workers": 0}
    settings |= {"debug": False, "metrics_endpoint": None, "gzip_enabled": False}
    settings |= {"metrics_dir": str(folder / "metrics"), "environments_dir": str(folder / "envs")}
    model = {"name": "copper", "implementation": "mlserver_sklearn.SKLearnModel"}
    (folder / "settings.json").write_text(json.dumps(settings))
    (folder / "model-settings.json").write_text(json.dumps(model))
    address = f"http://127.0.0.1:{http}/v2/models/copper"
    command = [str(environment / "bin/mlserver"), "start", str(folder)]
    with started(command, _HEAP, f"{address}/ready") as server:
        infer = f"http://127.0.0.1:{rpc}/inference.GRPCInferenceService/ModelInfer"
        yield server, f"{address}/infer", infer
