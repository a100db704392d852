"""The stored models, and which of them a campaign may use."""

from dataclasses import asdict
from itertools import chain, count
from typing import Literal

from app.change import changing
from app.domain.campaign import Campaign
from app.domain.events import Actor, ModelUploaded
from app.domain.target import SONAR
from app.errors import ConflictError
from app.site import Site
from app.store import models
from app.store.claims import serialise
from app.store.database import Connection
from app.store.models import StoredModel
from models import modelfile
from models.model import Model
from models.shipped import shipped


def upload(site: Site, content: bytes, name: str, actor: Actor) -> StoredModel:
    with changing(site, actor) as change:
        model = keep(change.connection, content, name)
        change.record(None, ModelUploaded(model.id, model.name))
        return change.answer(model)


def keep(connection: Connection, content: bytes, name: str) -> StoredModel:
    """Check a model file and store it. The same file again is the same model, by its old name."""
    model, model_id = modelfile.load(content), modelfile.model_id(content)
    serialise(connection, "model names")
    name = _unused(name, models.names(connection))
    models.add(connection, model_id, name, _target_of(model), asdict(model.card), content)
    return models.get(connection, model_id)


def keep_shipped(connection: Connection, which: Literal["copper", "sonar"]) -> str:
    name = {"copper": "Demo copper (simulated ore)", "sonar": "Sonar (Gorman and Sejnowski)"}
    return keep(connection, shipped(which), name[which]).id


def every(site: Site) -> list[StoredModel]:
    with site.read() as connection:
        return models.every(connection)


def get(site: Site, model_id: str) -> StoredModel:
    with site.read() as connection:
        return models.get(connection, model_id)


def download(site: Site, model_id: str) -> bytes:
    with site.read() as connection:
        return models.content(connection, model_id)


def target_in(campaign: Campaign, model: StoredModel) -> str:
    """What the model would predict in this campaign. Raises if it must score nothing there."""
    if model.target is None:
        raise ConflictError(
            f"Model {model.id} predicts {model.card['target']!r}, which is neither an analyte nor "
            "the labels of sonar returns. Train it with --copper-unit, or --analyte and --unit.",
            "wrong_target",
        )
    if model.card["simulated"] and not campaign.simulated:
        raise ConflictError(
            f"Model {model.id} was trained on simulated data, so it can't be used in the real "
            f"campaign {campaign.name!r}. Calibrate on this site's own assays.",
            "simulated_model",
        )
    if not model.card["beats_mean"]:
        raise ConflictError(
            f"Model {model.id} did not beat predicting the mean in validation, so it can't be "
            "used. Add assays that span the range of grades, and calibrate again.",
            "useless_model",
        )
    return model.target


def _target_of(model: Model) -> str | None:
    """Labels that were learnt from spectra are no campaign's target."""
    if model.is_sonar or (model.card.labels and model.card.signal == "unitless"):
        return SONAR
    return model.card.analyte


def _unused(name: str, taken: set[str]) -> str:
    numbered = (f"{name} ({number})" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)
