"""Opening a site for work."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from app.settings import Settings
from app.site import Site
from app.store import schema
from app.workspace import campaigns


@contextmanager
def open_site(settings: Settings, *, only_reads: bool = False) -> Iterator[Site]:
    """Migrate the database and, at the first start, create the two standing campaigns.

    A caller that `only_reads` is refused where there is no database, and nothing is created.
    """
    if only_reads:
        schema.open_existing(settings.database(create=False)).close()
    site = Site(settings)
    with closing(site.database):
        schema.migrate(site.database)
        campaigns.ensure_standing(site)
        yield site
