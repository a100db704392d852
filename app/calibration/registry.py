"""The stored models, and which of them a campaign may use."""

from dataclasses import asdict
from typing import Literal

from app.domain.campaign import Campaign
from app.domain.events import Actor
from app.domain.stamps import now
from app.domain.target import Kind
from app.errors import ConflictError
from app.site import Site
from app.store import events, models
from app.store.database import Connection
from app.store.models import StoredModel
from models import modelfile
from models.shipped import shipped


def upload(site: Site, content: bytes, name: str, actor: Actor) -> StoredModel:
    with site.write() as connection:
        model = keep(connection, content, name)
        events.add(connection, None, actor, "model_uploaded", model.id, name=name)
    return model


def keep(connection: Connection, content: bytes, name: str) -> StoredModel:
    """Check a model file and store it. The same file again is the same model."""
    model, model_id = modelfile.load(content), modelfile.model_id(content)
    kind: Kind | None = "spectrum" if model.card.copper_unit else None
    if model.is_sonar:
        kind = "sonar"
    models.add(connection, StoredModel(model_id, name, now(), kind, asdict(model.card)), content)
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


def usable_as(model: StoredModel, campaign: Campaign) -> Kind:
    """What the model would score in this campaign. Raises if it must score nothing there."""
    if model.kind is None:
        raise ConflictError(
            f"Model {model.id} predicts {model.card['target']!r}, which is neither copper nor "
            "rock or metal. Train a copper model with --copper-unit."
        )
    if model.card["simulated"] and not campaign.simulated:
        raise ConflictError(
            f"Model {model.id} was trained on simulated data, so it can't be used in the real "
            f"campaign {campaign.name!r}. Calibrate on this site's own assays."
        )
    if not model.card["beats_mean"]:
        raise ConflictError(
            f"Model {model.id} did not beat predicting the mean in validation, so it can't be "
            "used. Add assays that span the range of grades, and calibrate again."
        )
    return model.kind
