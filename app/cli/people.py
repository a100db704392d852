"""Commands for the people of a site."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from app.cli.common import JsonOption, print_json, the_site

commands = typer.Typer()
user = typer.Typer(help="Add, list and remove people, who each have a key.", no_args_is_help=True)
commands.add_typer(user, name="user", rich_help_panel="Service")


class RoleChoice(StrEnum):
    operator = "operator"
    admin = "admin"


@user.command()
def add(
    name: str,
    role: Annotated[
        RoleChoice,
        typer.Option(case_sensitive=False, help="An admin also calibrates and changes settings."),
    ] = RoleChoice.operator,
) -> None:
    """Add a person, and print their key. It is not stored, so it can't be shown again."""
    from app.domain.events import CLI
    from app.domain.user import NewUser
    from app.domain.values import checked
    from app.workspace import users

    new = checked(NewUser, {"name": name, "role": role.value})
    with the_site() as site:
        added = users.add(site, new, CLI)
    if sys.stdout.isatty():
        print(f"Added {added.name} as an {added.role}. This key is shown only now:")
    print(added.key)


@user.command("list")
def list_(as_json: JsonOption = False) -> None:
    """List the people who have a key."""
    from app.workspace import users

    with the_site(create=False) as site:
        people = users.every(site)
    if as_json:
        print_json(people)
        return
    for person in people:
        print(f"{person.role:8}  added {person.created_at[:10]}  {person.name}")
    if not people:
        print("Nobody has a key of their own. `orelight user add NAME` gives one.")


@user.command()
def remove(name: str) -> None:
    """End a person's key and sign-ins at once. Their work stays, under their name."""
    from app.domain.events import CLI
    from app.workspace import users

    with the_site(create=False) as site:
        print(f"Removed {users.remove(site, name, CLI).name}.")
