import pytest

from app import serving
from app.errors import InvalidError, OrelightError
from app.workspace import tablets
from app.workspace.certificates import certify
from app.workspace.opening import open_site
from tests.app.service import settings_of


def test_a_new_address_needs_no_new_trust_and_an_old_one_no_new_certificate(tmp_path):
    first = certify(tmp_path, ["192.168.1.20", "10.0.0.2"])
    served = first.server_file.read_bytes()
    assert b"PRIVATE" not in first.authority
    assert certify(tmp_path, ["10.0.0.2"]).server_file.read_bytes() == served
    assert certify(tmp_path, ["10.0.0.3"]) == first
    assert first.server_file.read_bytes() != served
    (tmp_path / "tablet-authority.pem").write_text("cut")
    with pytest.raises(InvalidError, match="Delete it"):
        certify(tmp_path, ["10.0.0.3"])


def test_what_keeps_it_from_serving_over_tls_is_named(
    sqlite_env, opened_once, tmp_path, monkeypatch
):
    (file := tmp_path / "notes.pem").write_text("not a certificate")
    monkeypatch.setattr(tablets, "_interface_addresses", lambda: ["127.0.0.1"])
    opened_once(sqlite_env)
    with open_site(settings_of(sqlite_env)) as site:
        for words, where in {
            "not a PEM certificate": serving.Listening(None, 0, tls_cert=file),
            "on no network": serving.Listening(None, 0, tablet_port=0),
            "takes an address": serving.Listening("laptop", 0, tablet_port=0),
        }.items():
            with pytest.raises(OrelightError, match=words):
                serving.serve(site, where, print)


def test_the_address_that_a_tablet_most_likely_shares_comes_first(monkeypatch):
    found = ["127.0.0.1", "169.254.3.4", "172.17.0.1", "10.1.2.3", "192.168.137.1"]
    monkeypatch.setattr(tablets, "_interface_addresses", lambda: found)
    assert tablets.own_addresses() == found[:0:-1]
