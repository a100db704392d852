"""The people who use a site."""

from dataclasses import dataclass
from typing import Literal

from app.domain.values import Name, Value

Role = Literal["operator", "admin"]


class NewUser(Value):
    name: Name
    role: Role = "operator"


@dataclass(frozen=True)
class User:
    id: str
    name: str
    role: Role
    created_at: str
    removed_at: str | None


@dataclass(frozen=True)
class AddedUser(User):
    key: str | None
    """Shown once. It is stored nowhere, so a call that is sent again gets null."""
