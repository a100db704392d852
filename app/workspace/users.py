"""Adding and removing people."""

import secrets
from dataclasses import dataclass, replace

from app.change import changing
from app.domain.events import CLI, WORKER, Actor, Event
from app.domain.spelling import fold
from app.domain.stamps import new_id, now
from app.domain.user import AddedUser, NewUser, Role, User
from app.errors import ConflictError, NotFoundError
from app.keys import PERSONAL_PREFIX, ROLES, hash_of
from app.site import Site
from app.store import users
from app.store.claims import serialise
from app.store.database import Connection
from app.store.scanned import FOLDER

_NOT_PEOPLE = (*ROLES, CLI.name, FOLDER, WORKER.name)


@dataclass(frozen=True)
class UserAdded(Event):
    name: str
    role: Role


@dataclass(frozen=True)
class UserRemoved(Event):
    name: str


def every(site: Site) -> list[User]:
    with site.read() as connection:
        return sorted(users.present(connection), key=lambda user: (fold(user.name), user.id))


def add(site: Site, new: NewUser, actor: Actor) -> AddedUser:
    if fold(new.name) in _NOT_PEOPLE:
        raise ConflictError(
            f"The audit trail already uses {new.name!r}. Give the person's own name.", "name_taken"
        )
    key = PERSONAL_PREFIX + secrets.token_hex(24)
    with changing(site, actor) as change:
        serialise(change.connection, "users")
        if others := _matching(change.connection, new.name):
            raise ConflictError(
                f"There is already a person named {others[0].name!r}. To give them another key "
                "or role, remove them and add them again.",
                "name_taken",
            )
        user = User(new_id(), new.name, new.role, now(), None)
        users.add(change.connection, user, hash_of(key.encode()))
        change.record(None, UserAdded(user.id, user.name, user.role))
        return replace(change.answer(AddedUser(**vars(user), key=None)), key=key)


def remove(site: Site, name_or_id: str, actor: Actor) -> User:
    """Their key and sign-ins end at once. What they did keeps their name."""
    with changing(site, actor) as change:
        serialise(change.connection, "users")
        user, at = _one(change.connection, name_or_id), now()
        users.remove(change.connection, user.id, at)
        change.record(None, UserRemoved(user.id, user.name))
        return change.answer(replace(user, removed_at=at))


def get(site: Site, name_or_id: str) -> User:
    with site.read() as connection:
        return _one(connection, name_or_id)


def _matching(connection: Connection, name_or_id: str) -> list[User]:
    wanted = fold(name_or_id.strip())
    return [user for user in users.present(connection) if wanted in (user.id, fold(user.name))]


def _one(connection: Connection, name_or_id: str) -> User:
    found = _matching(connection, name_or_id)
    if not found:
        raise NotFoundError(
            f"There is no person {name_or_id!r}. `orelight user list` names them.", "no_such_user"
        )
    return found[0]
