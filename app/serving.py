"""Running the service, and telling a newcomer how to get in."""

import gc
import logging
import os
import shlex
import socket
import ssl
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import orjson

from app.acquisition.choosing import choice_at_start
from app.api.access import Access
from app.connections import Door, Server
from app.domain.campaign import DEMO_CAMPAIGN
from app.errors import REFUSALS, InvalidError, UnavailableError
from app.service import create_app
from app.site import Site
from app.workspace.tablets import TabletDoor, own_addresses, qr_text

log = logging.getLogger(__name__)


_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True)
class Listening:
    host: str | None
    port: int
    tls_cert: Path | None = None
    tls_key: Path | None = None
    tablet_port: int | None = None
    """If given, `host` is where tablets are served, and `port` serves this computer alone."""


def serve(site: Site, where: Listening, say: Callable[[str], None]) -> None:
    app = create_app(site)
    host = where.host if where.host and where.tablet_port is None else "127.0.0.1"
    tls = _tls(where.tls_cert, where.tls_key) if where.tls_cert else None
    doors = [Door(_listen(host, where.port, "--port"), tls)]
    address = _origin(doors[0], _EVERY_ADDRESS.get(host, host))
    welcome = _welcome(site, address, app.state.access.new_link_token())
    if where.tablet_port is not None:
        door, app.state.tablet_door = _for_tablets(site, where.host, where.tablet_port)
        doors.append(door)
        welcome += _tablet_welcome(app.state.tablet_door, app.state.access)
    say(welcome)
    # What is loaded by now lives for good; scanning it at each collection made the slowest answers.
    gc.freeze()
    Server(app, doors).run()


def _listen(host: str, port: int, option: str) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise UnavailableError(
            f"Can't listen on {host}:{port}: {error.strerror}. Choose another with {option}."
        ) from None


def _tls(certificate: Path, key: Path | None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(certificate, key)
    except ssl.SSLError as error:
        raise InvalidError(
            f"{certificate} and {key or certificate} are not a PEM certificate and its private key "
            f"({error.reason or 'unreadable'}). Check --tls-cert and --tls-key."
        ) from None
    return context


def _origin(door: Door, host: str) -> str:
    shown = f"[{host}]" if ":" in host else host
    return f"{'https' if door.tls else 'http'}://{shown}:{door.listener.getsockname()[1]}"


def _for_tablets(site: Site, host: str | None, port: int) -> tuple[Door, TabletDoor]:
    from app.workspace.certificates import certify

    one = None if host in _EVERY_ADDRESS else host
    if not (addresses := [one] if one else own_addresses()):
        raise UnavailableError(
            "This computer is on no network, so no tablet can reach it. "
            "Join the tablet's Wi-Fi or turn on a hotspot, and start again."
        )
    made = certify(site.settings.folder(), addresses)
    door = Door(_listen(one or "0.0.0.0", port, "--tablet-port"), _tls(made.server_file, None))
    origins = [_origin(door, address) for address in addresses]
    return door, TabletDoor(origins, made.authority, made.fingerprint)


def _tablet_welcome(door: TabletDoor, access: Access) -> str:
    link = f"{door.origins[0]}/signin?token={access.new_link_token('operator')}"
    return (
        "\nScan this with a tablet on the same network, to sign it in as the operator:\n\n"
        f"{qr_text(link)}\n  {link}\n\n"
        "It works once. The tablet warns that it doesn't know this computer: choose to go on.\n"
        "The Tablet page has more codes, for named people and this computer's other addresses.\n"
    )


def _welcome(site: Site, address: str, token: str) -> str:
    instrument = choice_at_start(site.settings).instrument
    lines = [
        f"Orelight is serving on {address}",
        f"Data folder: {site.settings.folder()}",
        f"Instrument:  {instrument}" + " (simulated ore)" * (instrument == "simulator"),
        "",
        "Sign in (this link works once; later, use the key that `orelight key --admin` prints):",
        f"  {address}/signin?token={token}",
        "",
    ]
    try:
        lines += ["Grade a simulated spectrum:", f"  {_example_call(site, address)}", ""]
    except (*REFUSALS, OSError) as error:
        log.warning("There is no example to show: %s", error)
    return "\n".join(["", *lines])


def _example_call(site: Site, address: str) -> str:
    example = site.settings.folder() / "example-spectrum.json"
    if not (example.exists() and example.stat().st_size):
        model = site.model(str(site.campaign(DEMO_CAMPAIGN).copper_model))
        body = {
            "campaign": DEMO_CAMPAIGN,
            "sample_id": "SIM-EXAMPLE",
            "wavelengths_nm": model.wavelengths_nm,
            "reflectance": model.examples[0],
        }
        example.write_bytes(orjson.dumps(body, option=orjson.OPT_SERIALIZE_NUMPY))
    program = str(Path(sys.argv[0]).absolute())
    if os.name == "nt":  # PowerShell
        curl, key, data = "curl.exe", f"& '{program}' key", f'"@{example}"'
    else:
        curl, key, data = "curl", f"{shlex.quote(program)} key", shlex.quote(f"@{example}")
        if "data_dir" in site.settings.model_fields_set:
            key = f"ORELIGHT_DATA_DIR={shlex.quote(str(site.settings.folder()))} {key}"
    return (
        f'{curl} -H "Authorization: Bearer $({key})" -H "Content-Type: application/json" '
        f"-d {data} {address}/api/v1/spectra"
    )
