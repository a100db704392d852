"""Who is calling: by key, by a page's cookie, or by a link that works once.

The two shared keys are known without the database. A person's key and every cookie are looked up
there at each request, so that a removal or a sign-out holds at once in every process.
"""

import re
import secrets
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from hashlib import sha256

from itsdangerous import TimestampSigner
from starlette.concurrency import run_in_threadpool

from app import limits
from app.domain.stamps import now
from app.domain.user import Role
from app.keys import PERSONAL_PREFIX, ROLES, Keys, hash_of
from app.site import Site
from app.store import users

COOKIE = "orelight_session"
SESSION_S = 30 * 24 * 3600
LINK_S = 3600
_MOST_ADDRESSES, _MOST_LINKS = 10_000, 100
_COOKIE = re.compile(r"(?P<session>[0-9a-f]{32})(?::(?P<user>[0-9a-f-]{36}))?\.[\w.-]+", re.ASCII)


@dataclass(frozen=True)
class Identity:
    role: Role
    name: str
    """A person's, or else that of the role whose shared key was used."""
    user_id: str | None = None
    key_hash: str = field(default="", repr=False)
    session: str | None = None
    """Names one sign-in, and is its CSRF token."""


_SHARED = {role: Identity(role, role) for role in ROLES}


class Access:
    def __init__(self, site: Site) -> None:
        self._site, self._keys = site, Keys(site.settings)
        for role in ROLES:
            self._keys.key(role)  # Made now, so that a disk that fills up can't lock everyone out.
        self._links: dict[str, tuple[float, str]] = {}
        self._minute = 0
        self._wrong: Counter[str] = Counter()

    async def by_key(self, key: bytes) -> Identity | None:
        if role := self._keys.role_of(key):
            return _SHARED[role]
        if key.startswith(PERSONAL_PREFIX.encode()):
            return await run_in_threadpool(self._person, hash_of(key))
        return None

    async def by_cookie(self, cookie: str) -> Identity | None:
        if not (parts := _COOKIE.fullmatch(cookie)):
            return None
        return await run_in_threadpool(self._signed_in, cookie, parts["session"], parts["user"])

    async def by_link(self, token: str) -> Identity | None:
        """A link stands for a cookie, so whatever would end a sign-in ends the link too."""
        expiry_s, cookie = self._links.pop(token, (0.0, ""))
        return await self.by_cookie(cookie) if time.monotonic() < expiry_s else None

    def cookie_for(self, who: Identity) -> str:
        named = ":".join(filter(None, (secrets.token_hex(16), who.user_id)))
        return self._signer(who).sign(named).decode()

    def new_link_token(self, role: Role = "admin", user_id: str | None = None) -> str:
        """Signs in once, with a role's shared key or as a person, so that no key is shown."""
        who = self._person_with_id(user_id) if user_id else _SHARED[role]
        token = secrets.token_urlsafe(24)
        self._links[token] = (time.monotonic() + LINK_S, self.cookie_for(who) if who else "")
        for oldest in list(self._links)[:-_MOST_LINKS]:
            self._links.pop(oldest, None)
        return token

    async def sign_out(self, session: str | None) -> None:
        if session:
            await run_in_threadpool(self._sign_out, session)

    def note_wrong_key(self, address: str) -> bool:
        """Whether this address has now offered too many wrong keys in this minute."""
        minute = int(time.monotonic() // 60)
        if minute != self._minute or len(self._wrong) > _MOST_ADDRESSES:
            self._minute, self._wrong = minute, Counter()
        self._wrong[address] += 1
        return self._wrong[address] > limits.WRONG_KEYS_PER_MINUTE

    def _person(self, key_hash: str) -> Identity | None:
        with self._site.read() as connection:
            user = users.with_hash(connection, key_hash)
        return Identity(user.role, user.name, user.id, key_hash) if user else None

    def _person_with_id(self, user_id: str) -> Identity | None:
        with self._site.read() as connection:
            key_hash = users.hash_of(connection, user_id)
        return self._person(key_hash) if key_hash else None

    def _signed_in(self, cookie: str, session: str, user_id: str | None) -> Identity | None:
        for who in [self._person_with_id(user_id)] if user_id else _SHARED.values():
            if who and self._signer(who).validate(cookie, SESSION_S):
                with self._site.read() as connection:
                    ended = users.is_signed_out(connection, session)
                return None if ended else replace(who, session=session)
        return None

    def _sign_out(self, session: str) -> None:
        long_expired = datetime.now(UTC) - timedelta(seconds=2 * SESSION_S)
        with self._site.write() as connection:
            users.sign_out(connection, session, now(), long_expired.isoformat())

    def _signer(self, who: Identity) -> TimestampSigner:
        # Rotating a role's key signs out all who have the role. A person's cookie takes both that
        # key and their hash, so neither the key's holders nor a backup's can make one.
        secret = self._keys.key(who.role) + who.key_hash
        return TimestampSigner(secret, salt=f"session {who.role}", digest_method=sha256)
