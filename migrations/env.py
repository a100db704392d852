"""Runs the migrations inside the transaction that app.store.schema has opened.

On SQLite foreign keys are off there, and are checked before the commit. A migration tells the
user how far it is by calling `context.config.attributes["progress"]` with a line of text.
"""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
