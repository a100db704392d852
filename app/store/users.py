"""People, and the sign-ins that have been ended."""

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from app.domain.user import User
from app.store.database import insert_new
from app.store.tables import sign_outs, users

_USERS = select(*(users.c[name] for name in User.__dataclass_fields__))
_PRESENT = users.c.removed_at.is_(None)
_WITH_HASH = _USERS.where(_PRESENT, users.c.key_hash == bindparam("key_hash"))
_HASH_OF = select(users.c.key_hash).where(users.c.id == bindparam("id"))
_SIGNED_OUT = select(sign_outs.c.at).where(sign_outs.c.session == bindparam("session"))


def add(connection: Connection, user: User, key_hash: str) -> None:
    connection.execute(insert(users), vars(user) | {"key_hash": key_hash})


def remove(connection: Connection, user_id: str, at: str) -> None:
    """The row stays, so that a merge with an older copy can't bring the person back."""
    connection.execute(update(users).where(users.c.id == user_id).values(removed_at=at))


def present(connection: Connection) -> list[User]:
    return [User(*row) for row in connection.execute(_USERS.where(_PRESENT))]


def with_hash(connection: Connection, key_hash: str) -> User | None:
    row = connection.execute(_WITH_HASH, {"key_hash": key_hash}).first()
    return None if row is None else User(*row)


def hash_of(connection: Connection, user_id: str) -> str | None:
    return connection.execute(_HASH_OF, {"id": user_id}).scalar()


def sign_out(connection: Connection, session: str, at: str, forget_before: str) -> None:
    connection.execute(delete(sign_outs).where(sign_outs.c.at < forget_before))
    connection.execute(insert_new(connection, sign_outs), {"session": session, "at": at})


def is_signed_out(connection: Connection, session: str) -> bool:
    return connection.scalar(_SIGNED_OUT, {"session": session}) is not None
