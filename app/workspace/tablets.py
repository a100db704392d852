"""How a tablet finds this computer: its addresses, and QR codes."""

import io
import socket
import sys
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address

_GET_INTERFACE_ADDRESS = 0x8915


@dataclass(frozen=True)
class TabletDoor:
    origins: list[str]
    """Such as https://192.168.1.20:8443, the likeliest first."""
    authority: bytes
    """The certificate that a tablet may install, so as to trust those."""
    fingerprint: str


def own_addresses() -> list[str]:
    """Those that another device could reach, the likeliest first. Nothing is sent to find them."""
    found = {each for each in _interface_addresses() if not ip_address(each).is_loopback}
    # Hotspots and small routers give out 192.168; virtual machines and containers mostly take 172.
    return sorted(
        found,
        key=lambda each: (
            ip_address(each).is_link_local,
            not each.startswith("192.168."),
            each.startswith("172."),
            each,
        ),
    )


def _interface_addresses() -> list[str]:
    found = []
    if sys.platform == "linux":  # There the computer's own name leads only to the loopback.
        import fcntl

        with socket.socket() as probe:
            for _, name in socket.if_nameindex():
                with suppress(OSError):
                    answer = fcntl.ioctl(
                        probe, _GET_INTERFACE_ADDRESS, name.encode().ljust(40, b"\0")
                    )
                    found.append(socket.inet_ntoa(answer[20:24]))
    else:
        with suppress(OSError):
            found = socket.gethostbyname_ex(socket.gethostname())[2]
    return found


def qr_image(link: str) -> str:
    import segno

    return str(segno.make_qr(link).svg_data_uri(scale=6, light="white"))


def qr_text(link: str) -> str:
    import segno

    text = io.StringIO()
    segno.make_qr(link).terminal(text, compact=True, border=2)
    return text.getvalue()
