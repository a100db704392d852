"""Running the service, and telling a newcomer how to get in."""

import gc
import logging
import os
import shlex
import socket
import ssl
import sys
from pathlib import Path

import orjson
import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from app import limits
from app.domain.campaign import DEMO_CAMPAIGN
from app.errors import REFUSALS, InvalidError, UnavailableError
from app.service import create_app
from app.site import Site

log = logging.getLogger(__name__)


class _Http(HttpToolsProtocol):
    """Uvicorn's quick parser keeps an address and headers of any length, before any key is seen."""

    _head_bytes = 0

    def data_received(self, data: bytes) -> None:
        self._head_bytes += len(data)
        super().data_received(data)
        if self._head_bytes > limits.HEAD_BYTES:
            self.send_400_response(
                f"The headers are larger than the limit of {limits.HEAD_BYTES // limits.MB} MB."
            )

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        super().on_message_complete()


def serve(site: Site, host: str, port: int, tls_cert: Path | None, tls_key: Path | None) -> None:
    app = create_app(site)
    config = uvicorn.Config(
        app,
        http=_Http,
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        lifespan="on",
        timeout_graceful_shutdown=15,
        ssl_certfile=tls_cert,
        ssl_keyfile=tls_key,
    )
    try:
        config.load()
    except ssl.SSLError as error:
        raise InvalidError(
            f"{tls_cert} and {tls_key or tls_cert} are not a PEM certificate and its private key "
            f"({error.reason or 'unreadable'}). Check --tls-cert and --tls-key."
        ) from None
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise UnavailableError(
            f"Can't listen on {host}:{port}: {error.strerror}. Choose another with --port."
        ) from None
    # Without uvloop, as on Windows, nothing else sets this on a socket that we made ourselves.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    address = f"{'https' if tls_cert else 'http'}://{shown}:{listener.getsockname()[1]}"
    print(_welcome(site, address, app.state.access.new_link_token()), flush=True)
    # What is loaded by now lives for good; scanning it at each collection made the slowest answers.
    gc.freeze()
    uvicorn.Server(config).run([listener])


def _welcome(site: Site, address: str, token: str) -> str:
    instrument = site.settings.instrument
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
