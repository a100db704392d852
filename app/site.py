"""An open database and its models: what every use case works on."""

from contextlib import nullcontext
from copy import copy
from functools import lru_cache

from app.domain.campaign import Campaign
from app.errors import UnavailableError
from app.settings import Settings
from app.store import campaigns, models
from app.store.database import Connection, Database
from models import modelfile
from models.errors import ModelFileError
from models.model import Model


class Site:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = Database(settings.database())
        self.read, self.write = self.database.read, self.database.write
        # An id is a content hash, so a cached model can't go stale.
        self.model = lru_cache(maxsize=64)(self._load)

    def campaign(self, name: str) -> Campaign:
        """Never cached, so that all processes agree at once on the active model."""
        with self.read() as connection:
            return campaigns.get(connection, name)

    def within(self, connection: Connection) -> "Site":
        """The site as one transaction sees it, with the models that it has not committed yet."""
        seen = copy(self)
        seen.read = lambda: nullcontext(connection)  # type: ignore[assignment, return-value]
        seen.model = lru_cache(maxsize=8)(seen._load)
        return seen

    def _load(self, model_id: str) -> Model:
        with self.read() as connection:
            content = models.content(connection, model_id)
        try:
            if modelfile.model_id(content) != model_id:
                raise ModelFileError("its bytes have changed")
            return modelfile.load(content)
        except ModelFileError as error:
            raise UnavailableError(
                f"Model {model_id} is damaged in the database ({error}). "
                "Upload its file again, or restore a backup.",
                "model_damaged",
            ) from error
