"""Signed statements of a log's size and root: C2SP tlog-checkpoints, in C2SP signed notes."""

import re
from base64 import b64decode, b64encode
from dataclasses import dataclass
from hashlib import sha256

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from bezial_server.core import errors
from bezial_server.core.errors import Failure

_KEY_NAME = "bezial"
_ED25519 = b"\x01"
# Changing this would change every server's key, and orphan the checkpoints that users have saved.
_KEY_PURPOSE = b"bezial checkpoint key 1"
_LONGEST_NOTE = 64 * 1024

_BASE64 = r"(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?"
_NOTE = re.compile(
    r"(?P<text>(?P<origin>.+)\n(?P<size>0|[1-9][0-9]{0,18})\n(?P<root>[A-Za-z0-9+/]{43}=)\n)"
    rf"\n(?P<signatures>(?:— [^\s+]+ {_BASE64}\n)+)"
)


@dataclass(frozen=True, slots=True)
class Checkpoint:
    origin: str
    size: int
    root: bytes


class Signer:
    """Holds the Ed25519 key that a secret stands for. `verifier_key` is its public half."""

    def __init__(self, secret: str) -> None:
        seed = HKDF(SHA256(), length=32, salt=None, info=_KEY_PURPOSE).derive(secret.encode())
        self._key = Ed25519PrivateKey.from_private_bytes(seed)
        public = _ED25519 + self._key.public_key().public_bytes_raw()
        self._key_id = sha256(f"{_KEY_NAME}\n".encode() + public).digest()[:4]
        self.verifier_key = f"{_KEY_NAME}+{self._key_id.hex()}+{b64encode(public).decode()}"

    def sign(self, checkpoint: Checkpoint) -> str:
        text = f"{checkpoint.origin}\n{checkpoint.size}\n{b64encode(checkpoint.root).decode()}\n"
        signature = b64encode(self._key_id + self._key.sign(text.encode())).decode()
        return f"{text}\n— {_KEY_NAME} {signature}\n"

    def open(self, note: str) -> Checkpoint:
        """Reads a note that this key signed. Others' signatures, such as a witness's, are passed over."""
        saved = note.removeprefix("\ufeff").replace("\r\n", "\n").strip() + "\n"
        parts = _NOTE.fullmatch(saved) if len(saved) <= _LONGEST_NOTE else None
        if parts is None:
            raise Failure(
                errors.INVALID_ARGUMENT,
                "That is not a checkpoint. One has an origin, a size and a root hash on three lines, "
                "then a blank line and a signature, in UTF-8.",
            )
        if not any(self._signed(parts["text"], line) for line in parts["signatures"].splitlines()):
            raise Failure(
                errors.INVALID_ARGUMENT,
                "The checkpoint was not signed with this server's key, or was changed afterwards.",
            )
        return Checkpoint(parts["origin"], int(parts["size"]), b64decode(parts["root"]))

    def _signed(self, text: str, signature_line: str) -> bool:
        _, name, encoded = signature_line.split(" ")
        signature = b64decode(encoded)
        if name != _KEY_NAME or signature[:4] != self._key_id:
            return False
        try:
            self._key.public_key().verify(signature[4:], text.encode())
        except InvalidSignature:
            return False
        return True
