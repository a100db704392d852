"""The operator's and the admin's keys: given in the settings, or generated and kept in files."""

import hmac
import os
import secrets
import tempfile
from hashlib import sha256
from pathlib import Path

from filelock import FileLock

from app.domain.user import Role
from app.errors import ConflictError, InvalidError
from app.settings import Settings

ROLES: tuple[Role, ...] = ("operator", "admin")
PERSONAL_PREFIX = "own_"
"""Starts each person's key, so that other wrong keys are refused without the database."""


class Keys:
    def __init__(self, settings: Settings) -> None:
        self._given = {"operator": settings.operator_key, "admin": settings.admin_key}
        self._files = {role: settings.folder() / f"{role}.key" for role in ROLES}
        self._read: dict[Role, tuple[tuple[int, int], str]] = {}
        if settings.admin_key and settings.admin_key == settings.operator_key:
            raise InvalidError("ORELIGHT_ADMIN_KEY and ORELIGHT_OPERATOR_KEY must differ.")

    def key(self, role: Role) -> str:
        """The key in force. A rotation by another process shows at once."""
        if given := self._given[role]:
            return given.get_secret_value()
        file = self._files[role]
        try:
            stat = file.stat()
        except FileNotFoundError:
            with FileLock(file.with_name("keys.lock")):
                if not file.exists():
                    _generate(file)
            stat = file.stat()
        version = (stat.st_ino, stat.st_mtime_ns)
        if role not in self._read or self._read[role][0] != version:
            if not (key := file.read_text().strip()):
                raise InvalidError(f"{file} is empty. Delete it to get a new key.")
            self._read[role] = (version, key)
        return self._read[role][1]

    def rotate(self, role: Role) -> str:
        if self._given[role]:
            raise ConflictError(
                f"This key is set by ORELIGHT_{role.upper()}_KEY. Change it there and restart."
            )
        _generate(self._files[role])
        return self.key(role)

    def role_of(self, offered: bytes) -> Role | None:
        for role in ROLES:
            if hmac.compare_digest(offered, self.key(role).encode()):
                return role
        return None


def hash_of(personal_key: bytes) -> str:
    """A quick hash is enough, since the key is 192 random bits and not a password."""
    return sha256(personal_key).hexdigest()


def _generate(file: Path) -> None:
    write_privately(file, secrets.token_hex(24).encode())


def write_privately(file: Path, content: bytes) -> None:
    # A temporary file is private to this user, and the rename keeps readers from seeing half a key.
    with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as draft:
        draft.write(content)
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(file)
