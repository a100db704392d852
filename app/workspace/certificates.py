"""The certificate under which tablets are served, and the site's own authority that signs it.

A tablet trusts the authority once. The certificate is made again whenever the laptop gets another
address. Each is one file that holds its private key too, so the two can't get out of step.
"""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID
from filelock import FileLock

from app.errors import InvalidError
from app.keys import write_privately

_PEM = serialization.Encoding.PEM
_AUTHORITY_DAYS = 7300
_SERVER_DAYS = 790  # With the margin, under the 825 that Apple's devices accept.
_MARGIN = timedelta(days=30)  # For clocks that have been offline for weeks.


@dataclass(frozen=True)
class Certified:
    server_file: Path
    authority: bytes
    fingerprint: str


@dataclass(frozen=True)
class _Signed:
    key: ec.EllipticCurvePrivateKey
    certificate: x509.Certificate


def certify(folder: Path, hosts: list[str]) -> Certified:
    """Writes nothing while what is there still serves, so that a tablet is not asked again."""
    authority_file, server_file = folder / "tablet-authority.pem", folder / "tablet-server.pem"
    names = [_name_of(host) for host in dict.fromkeys(["localhost", *hosts])]
    with FileLock(folder / "keys.lock"):
        if not authority_file.exists():
            _save(authority_file, _new_authority())
        authority = _load(authority_file)
        if not _serves(server_file, authority, names):
            _save(server_file, _new_server(authority, names))
    fingerprint = authority.certificate.fingerprint(hashes.SHA256()).hex(" ").upper()
    return Certified(server_file, authority.certificate.public_bytes(_PEM), fingerprint)


def _name_of(host: str) -> x509.GeneralName:
    if host == "localhost":
        return x509.DNSName(host)
    try:
        return x509.IPAddress(ip_address(host))
    except ValueError:
        raise InvalidError(
            f"With --tablet, --host takes an address such as 192.168.1.20, not {host!r}."
        ) from None


def _serves(file: Path, authority: _Signed, names: list[x509.GeneralName]) -> bool:
    with suppress(FileNotFoundError, InvalidError, ValueError, InvalidSignature):
        found = _load(file).certificate
        found.verify_directly_issued_by(authority.certificate)
        named = found.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        fresh = found.not_valid_before_utc < datetime.now(UTC) < found.not_valid_after_utc - _MARGIN
        return fresh and set(names) <= set(named)
    return False


def _new_authority() -> _Signed:
    key = ec.generate_private_key(ec.SECP256R1())
    mark = x509.SubjectKeyIdentifier.from_public_key(key.public_key()).digest.hex()[:8]
    name = _called(f"Orelight site {mark}")
    signs_only = x509.KeyUsage(
        digital_signature=False,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        key_cert_sign=True,
        crl_sign=True,
        encipher_only=False,
        decipher_only=False,
    )
    # It can vouch for no web site's name, so a stolen laptop can't pose as one to the tablets.
    no_names = x509.NameConstraints([x509.DNSName("localhost")], None)
    draft = (
        _draft(key, name, name, _AUTHORITY_DAYS)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(signs_only, critical=True)
        .add_extension(no_names, critical=True)
    )
    return _Signed(key, draft.sign(key, hashes.SHA256()))


def _new_server(authority: _Signed, names: list[x509.GeneralName]) -> _Signed:
    key = ec.generate_private_key(ec.SECP256R1())
    signer = x509.AuthorityKeyIdentifier.from_issuer_public_key(authority.key.public_key())
    draft = (
        _draft(key, _called("Orelight"), authority.certificate.subject, _SERVER_DAYS)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(signer, critical=False)
    )
    return _Signed(key, draft.sign(authority.key, hashes.SHA256()))


def _draft(
    key: ec.EllipticCurvePrivateKey, subject: x509.Name, issuer: x509.Name, days: int
) -> x509.CertificateBuilder:
    today = datetime.now(UTC)
    return x509.CertificateBuilder(
        issuer_name=issuer,
        subject_name=subject,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=today - _MARGIN,
        not_valid_after=today + timedelta(days=days),
    ).add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)


def _called(name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])


def _save(file: Path, signed: _Signed) -> None:
    key = signed.key.private_bytes(
        _PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    write_privately(file, key + signed.certificate.public_bytes(_PEM))


def _load(file: Path) -> _Signed:
    content = file.read_bytes()
    with suppress(ValueError, TypeError):
        key = serialization.load_pem_private_key(content, None)
        if isinstance(key, ec.EllipticCurvePrivateKey):
            return _Signed(key, x509.load_pem_x509_certificate(content))
    raise InvalidError(f"{file} is damaged. Delete it to get a new one, which tablets must trust.")
