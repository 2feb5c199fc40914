"""What is kept out of a capture."""

from __future__ import annotations

import enum
import functools
import hashlib
import math
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

_LONGEST_DETAIL = 300
_PRIVATE_OPTION = r"address|backend_target|secret|password|credential|_token$|tls"
_SALT = os.urandom(16)

# A `tokenizer`, an `author` and the `eos_token` of a vocabulary are no secrets.
_SECRET_NAME = (
    r"(?i:(?<![be]os_)(?<!pad_)(?<!unk_)token(?!s)|(?:api|auth|access)_tokens|secret|passw(?:or)?d|passphrase|credential|cookie|"
    r"authorization|(?:api|access|private|secret|account|license|signing|wandb|auth)[_-]?key|"
    r"(?<![a-z])(?:auth|pwd|dsn|sig|signature))s?(?![a-z])"
)
_PLAIN_VALUE = r"True|False|None|[-\d.e]{1,6}"
QUOTED_TEXT = r"""b?'(?:[^'\\]|\\.)*'|b?"(?:[^"\\]|\\.)*\""""
_BRACKETED = rf"[(\[{{](?:{QUOTED_TEXT}|[^()\[\]{{}}'\"])*[)\]}}]"
_TOKEN_PREFIXES = (
    r"hf_|gh[opsur]_|github_pat_|glpat-|[sr]k[-_]|xox.-|AKIA|ASIA|AIza|ya29\.|eyJ|wandb_|pypi-"
)
_SECRETS = [
    r"(?s)(?P<before>)(?P<secret>-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:END [A-Z ]*KEY-----|$))",
    r"(?P<before>://)(?P<secret>[^/\s'\"]*)(?=@)",
    r"(?P<before>://[^\s?'\"]*\?)(?P<secret>[^\s'\"]+)",
    r"(?P<before>\b(?:[Bb]earer|Basic) )(?P<secret>[\w.+/=~-]{8,})",
    r"(?P<before>['\"])(?P<secret>(?=(?:[A-Za-z]*\d){3})[A-Za-z\d]{24,})(?=['\"])",
    # As in api_key='…', {'api_key': '…'} and ('api_key', '…').
    rf"(?P<before>{_SECRET_NAME}\w{{0,40}}(?:['\"]? ?[=:] ?|['\"], ))"
    rf"(?!(?:{_PLAIN_VALUE})(?![\w-])|<hidden )"
    rf"(?P<secret>{QUOTED_TEXT}|\w*{_BRACKETED}|[^\s,;&)}}\]'\"]+)",
    rf"(?P<before>)(?<![\w-])(?P<secret>(?:{_TOKEN_PREFIXES})(?=[\w.-]*[A-Z\d])[\w.-]{{12,}})",
]


def chosen_variables(names: Iterable[str]) -> dict[str, str]:
    """Variables are stored by name, never by prefix: JAX_API_TOKEN is none of our business."""
    return {name: os.environ[name] for name in sorted(names) if name in os.environ}


def plain_values(options: Mapping[str, Any]) -> dict[str, Any]:
    """Options as JSON can hold them, less those that name a host or a secret."""
    names = [name for name in sorted(options) if not _is_private(name)]
    return {name: _plain(options[name]) for name in names}


@functools.cache
def _is_private(option: str) -> bool:
    return re.search(_PRIVATE_OPTION, option) is not None


def without_credentials(text: str) -> str:
    """Takes the user, password and query out of any URL."""
    if "://" not in text:
        return text
    text = re.sub(r"(?<=://)[^/\s]*@", "", text)
    return re.sub(r"(://[^\s?]*)\?[^\s'\"]*", r"\1", text)


def without_secrets(text: str, name: str = "") -> str:
    """The printed value of `name`, with a digest for each secret, known by name or by look."""
    if is_secret_name(name) and not re.fullmatch(_PLAIN_VALUE, text):
        return _stand_in(text)
    for pattern in _SECRETS:
        text = re.sub(pattern, lambda it: it["before"] + _stand_in(it["secret"]), text)
    return text


def is_secret_name(name: str) -> bool:
    return re.search(_SECRET_NAME, name) is not None


def salted_digest(text: str) -> str:
    """The salt is stored nowhere, so a short password cannot be found by trying."""
    return hashlib.sha256(_SALT + text.encode(errors="replace")).hexdigest()[:8]


def _stand_in(secret: str) -> str:
    return f"<hidden {salted_digest(secret)}>"


def describe_error(error: BaseException, *, ir: bool) -> str:
    """A compiler's message may quote the program, so without IR only the type is given."""
    kind, message = type(error).__name__, without_credentials(str(error))
    return f"{kind}: {without_secrets(message)}"[:_LONGEST_DETAIL] if ir else kind


def _plain(value: Any) -> Any:
    if isinstance(value, enum.Enum):
        value = value.value
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    return without_credentials(str(value))
