"""Admin routes for the people of a site."""

from app.api.routing import Caller, TheSite, new_router
from app.domain.user import AddedUser, NewUser, User
from app.workspace import users

router = new_router(tags=["Admin: people"], prefix="/api/v1/admin")


@router.get("/users")
def list_users(site: TheSite) -> list[User]:
    return users.every(site)


@router.post("/users", status_code=201)
def add_user(site: TheSite, caller: Caller, body: NewUser) -> AddedUser:
    """Only this answer holds the person's `key`. A retry under its Idempotency-Key gets null."""
    return users.add(site, body, caller)


@router.delete("/users/{id}")
def remove_user(site: TheSite, caller: Caller, id: str) -> User:
    """Takes an id or a name. The person's key and sign-ins end at once; their work stays."""
    return users.remove(site, id, caller)
