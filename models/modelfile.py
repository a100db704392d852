"""The model file: a zip of `manifest.json` and `.npy` arrays. It holds data and never code.

The manifest mirrors the model's dataclasses field by field, so their names and the meaning of
their fields are the file format. A new field needs a default, which older files get. Any other
change needs a new entry in UPGRADES, which also raises the format's version.
"""

import dataclasses
import hashlib
import io
import json
import math
import zipfile
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from models.arrays import Floats, Indices, require
from models.card import COPPER, Validation
from models.errors import ModelFileError
from models.model import Model

SUFFIX = ".orelight"
MAX_BYTES = 64 * 2**20  # packed, and again unpacked
MAX_MANIFEST_BYTES = 8 * 2**20
MAX_ENTRIES = 2048
MANIFEST = "manifest.json"
# As a share of the target's spread: well above float32 rounding, which differs from CPU to CPU.
SELF_CHECK_TOLERANCE = 0.01

_field_types = cache(get_type_hints)


def _from_format_1(model: dict[str, Any]) -> None:
    """It had one stage, two labels at most, no analyte but copper, and the opposite bias."""
    stage = {name: model.pop(name) for name in ("predictor", "interval", "domain")}
    if stage["predictor"]["kind"] == "Classifier":
        stage["predictor"] = {"kind": "Labeller", "classifiers": [stage["predictor"]]}
    model["stages"] = [stage]
    card = model["card"]
    if card["copper_unit"]:
        card.update(analyte=COPPER, unit=card["copper_unit"])
    if "bias" in card["figures"]:
        card["figures"]["bias"] *= -1


UPGRADES = [_from_format_1]  # each rewrites a manifest's model for the next version
FORMAT_VERSION = len(UPGRADES) + 1


def model_id(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def dump(model: Model) -> bytes:
    """The same model always gives the same bytes."""
    arrays: dict[str, bytes] = {}
    manifest = {
        "format": "orelight-model",
        "format_version": FORMAT_VERSION,
        "model": _encode(model, "model", arrays),
        "expected": _answers(model).tolist(),
    }
    entries = {MANIFEST: json.dumps(manifest, allow_nan=False).encode(), **arrays}
    _check_sizes({name: len(content) for name, content in entries.items()})
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in entries.items():
            entry = zipfile.ZipInfo(name)  # dated 1980, and the same on every system
            entry.create_system = 0
            archive.writestr(entry, content)
    return buffer.getvalue()


def load(data: bytes) -> Model:
    """Open a model file, and check that it still gives the answers it gave when saved."""
    if len(data) > MAX_BYTES:
        raise ModelFileError(f"the model file is too large: the limit is {MAX_BYTES >> 20} MB")
    if not data.startswith(b"PK"):
        raise ModelFileError(
            f"this is not an Orelight model file, or it is damaged. Use a {SUFFIX} file "
            "written by `orelight train`"
        )
    try:
        entries = _unpack(data)
        manifest = json.loads(entries.pop(MANIFEST))
        if (version := manifest["format_version"]) > FORMAT_VERSION:
            raise ModelFileError(
                f"the model file has format version {version}, from a newer release; this one "
                f"reads version {FORMAT_VERSION}. Upgrade Orelight"
            )
        require(version >= 1, "the format version and the file")
        for upgrade in UPGRADES[version - 1 :]:
            upgrade(manifest["model"])
        model: Model = _decode(manifest["model"], Model, entries)
        _self_check(model, np.array(manifest["expected"], float))
    except ModelFileError:
        raise
    except Exception as error:  # zip, JSON and numpy each have many ways to reject bad bytes
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise ModelFileError(
            f"the model file is damaged ({cause[:200]}). Copy it again, or train it again"
        ) from error
    return model


def _answers(model: Model) -> Floats:
    """What the self-check compares: each example's value, bounds and domain verdict."""
    answer = model.predict(model.examples)
    bounds = [] if model.card.labels else [answer.low, answer.high]
    return np.array([answer.in_domain, answer.value, *bounds], float)


def _self_check(model: Model, expected: Floats) -> None:
    answers = _answers(model)
    tolerance = SELF_CHECK_TOLERANCE * model.validation.actual.std()
    if not (
        answers.shape == expected.shape
        and np.array_equal(answers[0], expected[0])
        and (np.abs(answers - expected) <= tolerance).all()
    ):
        raise ValueError("its self-check failed: its examples don't give the recorded answers")


def _check_sizes(sizes: dict[str, int]) -> None:
    if sum(sizes.values()) > MAX_BYTES or sizes.get(MANIFEST, 0) > MAX_MANIFEST_BYTES:
        raise ModelFileError(
            f"the model file is too large when unpacked: the limit is {MAX_BYTES >> 20} MB, "
            f"with {MAX_MANIFEST_BYTES >> 20} MB for the manifest"
        )


def _unpack(data: bytes) -> dict[str, bytes]:
    # Counted before the directory is parsed, which would be slow for a million entries.
    if data.count(b"PK\x01\x02") > MAX_ENTRIES:
        raise ModelFileError(f"the model file has too many entries: the limit is {MAX_ENTRIES}")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        entries = {entry.filename: entry for entry in archive.infolist()}
        _check_sizes({name: entry.file_size for name, entry in entries.items()})
        # Only these two methods stop unpacking at the size asked for.
        methods = {entry.compress_type for entry in entries.values()}
        if not methods <= {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise ValueError("it uses an unknown kind of compression")
        return {name: archive.open(entry).read(entry.file_size) for name, entry in entries.items()}


def _encode(value: Any, path: str, arrays: dict[str, bytes]) -> Any:
    if isinstance(value, np.ndarray):
        buffer = io.BytesIO()
        np.save(buffer, np.ascontiguousarray(value), allow_pickle=False)
        arrays[f"{path}.npy"] = buffer.getvalue()
        return f"{path}.npy"
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
        parts = {name: _encode(getattr(value, name), f"{path}.{name}", arrays) for name in names}
        return {"kind": type(value).__name__, **parts}
    if isinstance(value, tuple):
        return [_encode(item, f"{path}.{index}", arrays) for index, item in enumerate(value)]
    return value


def _decode(value: Any, kind: Any, arrays: dict[str, bytes], gaps: bool = False) -> Any:
    """Build a `kind` from the manifest. The code's own types, never the file, say what is built."""
    origin, options = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        if value is None and type(None) in options:
            return None
        named = isinstance(value, dict) and {option.__name__: option for option in options}
        return _decode(value, named[value["kind"]] if named else options[0], arrays)
    if kind in (Floats, Indices):
        return _read_array(arrays.pop(value), "f" if kind == Floats else "i", gaps)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        fields = [(name, type_) for name, type_ in _field_types(kind).items() if name in value]
        return kind(**{n: _decode(value[n], t, arrays, kind is Validation) for n, t in fields})
    if origin is tuple and isinstance(value, list):
        return tuple(_decode(item, options[0], arrays) for item in value)
    if origin is dict:
        return {_decode(k, str, arrays): _decode(v, options[1], arrays) for k, v in value.items()}
    if kind is float and type(value) in (int, float) and math.isfinite(value):
        return float(value)
    if kind is str and isinstance(value, str):
        return value.encode().decode()  # JSON can spell half a character, which nothing can print
    if (kind in (int, bool) and type(value) is kind) or (origin is Literal and value in options):
        return value
    raise ValueError(f"the manifest holds {value!r:.40} in the wrong place")


def _read_array(content: bytes, dtype_kind: str, gaps: bool) -> Floats | Indices:
    """Read in place, so that a false shape in the header can't claim memory."""
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.kind != dtype_kind or dtype.itemsize not in (4, 8) or fortran_order:
        raise ValueError(f"an array has the wrong type, {dtype}")
    array = np.frombuffer(content, dtype, offset=stream.tell()).reshape(shape)
    if not gaps and not np.isfinite(array).all():
        raise ValueError("an array holds NaN or infinity")
    return array
