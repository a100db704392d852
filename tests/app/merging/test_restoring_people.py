from app.domain.events import CLI
from app.domain.stamps import now
from app.domain.user import NewUser
from app.store import users as stored
from app.workspace import backups, users
from app.workspace.opening import open_site
from tests.app.service import settings_of


def test_no_restore_revives_a_removed_person_or_an_ended_sign_in(env, tmp_path):
    settings, said = settings_of(env), []
    with open_site(settings) as site:
        backups.back_up(settings, before_anyone := tmp_path / "empty.backup")
        for name in ("Stays", "Leaves"):
            users.add(site, NewUser(name=name, role="admin"), CLI)
        backups.back_up(settings, with_both := tmp_path / "both.backup")
        users.remove(site, "Leaves", CLI)
        with site.write() as connection:
            stored.sign_out(connection, "ended", now(), "")

        for file, names in ((with_both, ["Stays"]), (before_anyone, []), (with_both, ["Stays"])):
            backups.restore(settings, file, replace=True, say=said.append)
            assert [person.name for person in users.every(site)] == names
            with site.read() as connection:
                assert stored.is_signed_out(connection, "ended")
    assert said[-1].endswith(": Stays")
