"""Opening a site for work."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from app.checks import holding
from app.settings import Settings
from app.site import Site
from app.store import schema
from app.workspace import backup_file, campaigns


@contextmanager
def open_site(settings: Settings, *, create: bool = True) -> Iterator[Site]:
    """Migrate the database and, at the first start, create the two standing campaigns.

    With `create=False`, a place that holds no database is refused, and nothing is made there.
    """
    if create:
        backup_file.sweep(settings.folder(create=False))
    else:
        schema.open_existing(settings.database(create=False)).close()
    site = Site(settings)
    with closing(site.database):
        schema.migrate(site.database)
        campaigns.ensure_standing(site)
        holding.catch_up(site)
        yield site
