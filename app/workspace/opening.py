"""Opening a site for work."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from app.settings import Settings
from app.site import Site
from app.store import schema
from app.workspace import campaigns


@contextmanager
def open_site(settings: Settings) -> Iterator[Site]:
    """Migrate the database and, at the first start, create the two standing campaigns."""
    site = Site(settings)
    with closing(site.database):
        schema.migrate(site.database)
        campaigns.ensure_standing(site)
        yield site
