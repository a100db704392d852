import dataclasses
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models import modelfile
from models.errors import ModelFileError
from models.modelfile import MANIFEST, dump, load, model_id
from models.report import summary
from models.training import CLASSIFIERS, METHODS
from tests.models.samples import copper_model, returns, sonar_model, spectra, trained


def entries_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def repacked(change, compression=zipfile.ZIP_STORED):
    """A model file after `change(manifest, other entries)`."""
    entries = entries_of(dump(copper_model("elm")))
    manifest = json.loads(entries.pop("manifest.json"))
    change(manifest, entries)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in {"manifest.json": json.dumps(manifest), **entries}.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


@pytest.mark.parametrize("method", METHODS)
def test_every_method_serves_the_same_after_saving(method):
    labelled = method in CLASSIFIERS
    model = sonar_model(method) if labelled else copper_model(method)
    rows, _ = (returns if labelled else spectra)(9, seed=3)
    loaded = load(dump(model))
    assert loaded.predict(rows).value == pytest.approx(model.predict(rows).value, abs=1e-4)
    assert loaded.card == model.card and loaded.card.method == method and loaded.card.beats_mean
    assert loaded.validation.ids == model.validation.ids
    # The recorded answers may differ in their last digit, with how the arrays lie in memory.
    again, first = (entries_of(dump(each)) for each in (loaded, model))
    assert json.loads(again.pop(MANIFEST))["model"] == json.loads(first.pop(MANIFEST))["model"]
    assert again == first
    assert json.loads(json.dumps(dataclasses.asdict(loaded.card), allow_nan=False))


def test_the_same_table_and_seed_give_the_same_file():
    ids = [model_id(dump(trained(*spectra(20), seed=seed))) for seed in (1, 1, 2)]
    assert ids[0] == ids[1] != ids[2]
    assert len(ids[0]) == 16


@pytest.mark.parametrize("method", ["vtelm", "socpnn-g", "socpnn"])
def test_files_of_format_one_still_open(method):
    """These files were saved once. Never rebuild them: users hold files like them."""
    model = load((Path(__file__).parent / "format1" / f"{method}.orelight").read_bytes())
    assert model.card.method == method
    assert model.predict(model.examples).in_domain.all()


def test_a_format_one_bias_is_laboratory_minus_predicted():
    model = load((Path(__file__).parent / "format1" / "vtelm.orelight").read_bytes())
    held = model.validation
    assert model.card.figures["bias"] == pytest.approx((held.actual - held.predicted).mean())
    assert model.predict(model.examples, instrument="1234", recipe="any").in_domain.all()
    assert "by sample" in summary(model)


def test_a_file_from_before_a_field_or_a_format_existed_still_opens(monkeypatch):
    older = repacked(lambda manifest, _: manifest["model"]["card"].pop("important"))
    monkeypatch.setattr(modelfile, "UPGRADES", [*modelfile.UPGRADES, lambda model: None])
    monkeypatch.setattr(modelfile, "FORMAT_VERSION", modelfile.FORMAT_VERSION + 1)
    assert load(older).card == dataclasses.replace(copper_model("elm").card, important=())


def test_a_file_zipped_again_still_opens():
    assert load(repacked(lambda *_: None, zipfile.ZIP_DEFLATED)).card.method == "elm"


def test_a_newer_format_is_refused_by_name():
    with pytest.raises(ModelFileError, match="version 3, from a newer release"):
        load(repacked(lambda manifest, _: manifest.update(format_version=3, model=None)))


@pytest.mark.parametrize("data", [b"", b"id,400,500\n", b"\x80\x04K\x01."])
def test_another_kind_of_file_is_refused(data):
    with pytest.raises(ModelFileError, match="not an Orelight model"):
        load(data)


@pytest.mark.parametrize(
    "change",
    [
        lambda manifest, _: manifest.clear(),
        lambda manifest, _: manifest["model"]["card"].update(task="classification"),
        lambda manifest, _: manifest["model"]["card"].update(simulated="no"),
        lambda manifest, _: manifest["model"]["card"].update(bands=7),
        lambda manifest, _: manifest["model"]["card"].update(figures={}),
        lambda manifest, _: manifest["model"]["card"].update(target="\ud800"),
        lambda manifest, _: manifest["model"]["stages"][0]["predictor"].update(kind="Card"),
        lambda manifest, _: manifest["model"]["stages"][0]["predictor"].update(offset=9.0),
        lambda manifest, _: manifest["model"]["validation"]["ids"].pop(),
        lambda _, entries: entries.pop("model.used.npy"),
        lambda _, entries: entries.update({"model.used.npy": npy(np.array([None]))}),
        lambda _, entries: entries.update({"model.used.npy": npy(np.arange(9))[:-8]}),
        lambda _, entries: entries.update({"model.stages.0.predictor.shares.npy": npy([np.nan])}),
        lambda _, entries: entries.update(
            {"model.stages.0.domain.high.npy": npy(np.zeros((5, 1)))}
        ),
    ],
)
def test_a_damaged_file_is_refused_by_name(change):
    with pytest.raises(ModelFileError, match="damaged"):
        load(repacked(change))


@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255))
def test_a_changed_byte_is_refused_or_changes_nothing(place, flip):
    model = copper_model("elm")
    data = bytearray(dump(model))
    place = int(place * len(data))
    with pytest.raises(ModelFileError):
        load(bytes(data[:place]))
    data[place] ^= flip
    try:
        loaded = load(bytes(data))
    except ModelFileError:
        return
    assert summary(loaded) == summary(model)
    assert np.array_equal(*(m.stages[0].predictor.layers[0].weights for m in (loaded, model)))


def test_size_limits(monkeypatch):
    packed = repacked(lambda _, entries: entries.update(pad=bytes(2**21)), zipfile.ZIP_DEFLATED)
    crowded = repacked(lambda _, entries: entries.update({str(n): b"" for n in range(2100)}))
    monkeypatch.setattr(modelfile, "MAX_BYTES", 2**20)
    with pytest.raises(ModelFileError, match="too large when unpacked"):
        load(packed)
    with pytest.raises(ModelFileError, match="limit is 1 MB"):
        load(bytes(2**20 + 1))
    with pytest.raises(ModelFileError, match="too many entries"):
        load(crowded)


def test_the_self_check_allows_for_another_processors_rounding():
    def nudge(manifest, _):
        manifest["expected"][1] = [value + 5e-4 for value in manifest["expected"][1]]

    assert load(repacked(nudge)).card.method == "elm"
