"""Masking credentials in configs and command lines, by their name and by their form."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import Any

MASK = "***"


class _Name(Enum):
    """What a name says about its value."""

    PLAIN = auto()
    PASSWORD = auto()  # Any text or number is a secret.
    CREDENTIAL = auto()  # Any text is a secret.
    TOKEN = auto()  # Text is a secret, unless it reads like an entry of a vocabulary.
    KEY = auto()  # Text is a secret if it looks random.


_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_OWNER = (
    "access|account|admin|anthropic|api|app|auth|aws|azure|bearer|bot|claude|client|comet|consumer|"
    "dashscope|database|db|deepseek|encryption|ftp|gemini|gh|git|github|gitlab|google|groq|hf|hub|"
    "huggingface|kaggle|licen[cs]e|mail|master|mlflow|modelscope|mysql|neptune|obs|openai|"
    "openrouter|private|proxy|redis|refresh|secret|service|session|sign(?:ing)?|slack|smtp|ssh|"
    "storage|subscription|swanlab|user|wandb|webhook"
)
_PASSWORD_NAME = re.compile(r"(?:passw(?:or)?ds?|passphrase|secrets?|credentials?)$")
_CREDENTIAL_NAME = re.compile(
    rf"(?:{_OWNER})(?:key|token|pass|pwd|pw|pat|auth)|(?:api|access|secret)(?:keys|tokens|keyid)"
    r"|authorization|cookies?"
)
_CREDENTIAL_INSIDE = re.compile(r"passw(?:or)?d|(?:api|access|secret|private)(?:key|token)")
# `password_file` and `api_key_env` say where a secret is, or what it is like.
_DESCRIPTION = re.compile(r"file|path|dir|env|var|variable|name|type|mode|url|header|len|length")
_VOCABULARY_NAME = re.compile(
    r"[be]os|eo[dt]|pad|unk|mask|sep|cls|class|start|end|stop|special|image|video|audio|vision|"
    r"blank|delimiter|prefix|suffix|middle|placeholder|initializer|instance|per|first|last|next"
)
_VOCABULARY_ENTRY = re.compile(r"\s*[<\[].*[>\]]\s*|\W*|cls|eos|mean|avg|max|first|last|none|all")
_NO_SECRET = re.compile(r"|true|false|none|null|\$\{.*\}", re.IGNORECASE)
_NUMBER = re.compile(r"-?\d{1,9}(?:\.\d+)?")
_RANDOM_PART = re.compile(r"[A-Za-z0-9]{16,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")

_KNOWN_FORM = re.compile(
    r"""
    -----BEGIN\ [A-Z ]{0,30}PRIVATE\ KEY-----.*?(?:-----END\ [A-Z ]{0,30}PRIVATE\ KEY-----|\Z)
    | (?<=Bearer\ )[\w.~+/=-]{12,}
    | (?<=hooks\.slack\.com/services/)[\w/]+
    | (?<=discord\.com/api/webhooks/)[\w/-]+
    | (?<![\w-])(?:
        (?:hf|api_org|gsk|gh[pousr])_[A-Za-z0-9]{20,}     # Hugging Face, Groq, GitHub
        | (?:github_pat|wandb_v1)_\w{20,}
        | sk-(?:proj|ant|or|svcacct|admin)-[\w-]{20,}     # OpenAI, Anthropic and others
        | sk-[A-Za-z0-9]{20,}
        | (?:glpat|xox[abeprs])-[\w-]{20,}                # GitLab, Slack
        | (?:AKIA|ASIA)[A-Z0-9]{16}\b                     # AWS
        | AIza[\w-]{35}                                   # Google
        | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*                 # JSON Web Token
    )
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_URL_LOGIN = re.compile(r"(?<=://)(?!git@)[^/?#\s\"',]+(?=@)")
_URL_SIGNATURE = re.compile(r"([?&](?:[\w-]{0,20}signature|sig|key)=)[^&#\s\"']+", re.IGNORECASE)
# `name=`, `"name": `, or `name: ` at the start of a line, as in YAML and in an HTTP header.
_ASSIGNMENT = re.compile(
    r"""(?<![\w.-])([\w.-]+)\ ?=\ ? | ["']([\w.-]+)["']\ ?:\ * | ^\ *([\w.-]+):\ +""",
    re.VERBOSE | re.MULTILINE,
)
_QUOTED_VALUE = re.compile(r"""(["'])((?:\\.|(?!\1).)*)\1""")
# A comma may be part of a password, so it ends a value only before the next name.
_BARE_VALUE = re.compile(r"""(?:(?![,;&][\w.-]+=|,["']|,\s)[^\s}])*""")
_REST_OF_LINE = re.compile(r".*")
_JUDGED_LENGTH = 64  # Of a value within a text. Judging all of each could take quadratic time.
_OPTION = re.compile(r"--?[A-Za-z][\w.-]*")
_SECRET_WORD = re.compile(r"key|token|secret|pass|pw|pat\b|auth|credential|cookie", re.IGNORECASE)


def masked(value: Any, name: str = "") -> Any:
    """A copy of a value in which each credential is `***`.

    Args:
        value: Text, a number, a list such as a command line, or a dictionary. They may be nested.
        name: The value's name, with dots between the levels of a config.

    >>> masked({"hub": {"token": "abc"}, "eos_token": "</s>"})
    {'hub': {'token': '***'}, 'eos_token': '</s>'}
    """
    if isinstance(value, str):
        return MASK if _is_secret(name, value) else _masked_text(value)
    try:
        if isinstance(value, dict):
            prefix = f"{name}." if name else ""
            return {key: masked(item, f"{prefix}{key}") for key, item in value.items()}
        if isinstance(value, list):
            return list(_masked_items(value, name))
    except RecursionError:  # What cannot be examined is not shown.
        return MASK
    if type(value) in (int, float) and _kind_of(name) is _Name.PASSWORD:
        return MASK
    return value


def _masked_items(items: Sequence[Any], name: str) -> Iterator[Any]:
    """In a command line, an item is named by the option before it."""
    option = ""
    for item in items:
        if not isinstance(item, str):
            yield masked(item, option or name)
        elif option and not item.startswith("--") and _is_secret(option, item):
            yield MASK
        else:
            yield _masked_argument(item, name)
        option = item if isinstance(item, str) and _OPTION.fullmatch(item) else ""


def _masked_argument(argument: str, name: str) -> str:
    """The value of `--password=two words` goes on to the argument's end."""
    option, _, value = argument.partition("=")
    if _OPTION.fullmatch(option) and _is_secret(option, value):
        return f"{option}={MASK}"
    return MASK if _is_secret(name, argument) else _masked_text(argument)


@lru_cache(maxsize=4096)  # The runs of a sweep have mostly the same values.
def _masked_text(text: str) -> str:
    text = _KNOWN_FORM.sub(MASK, text)
    if "://" in text:
        text = _URL_SIGNATURE.sub(rf"\1{MASK}", _URL_LOGIN.sub(MASK, text))
    if _SECRET_WORD.search(text):
        text = _masked_assignments(_masked_command(text) if " -" in f" {text}" else text)
    return text


def _masked_command(text: str) -> str:
    try:
        arguments = shlex.split(text)
    except ValueError:  # A quote is not closed.
        arguments = text.split()
    if len(arguments) < 2:
        return text
    masked_arguments = list(_masked_items(arguments, ""))
    return text if masked_arguments == arguments else shlex.join(masked_arguments)


def _masked_assignments(text: str) -> str:
    parts, copied = [], 0
    for assignment in _ASSIGNMENT.finditer(text):
        name = assignment[1] or assignment[2] or assignment[3]
        if assignment.start() < copied or _kind_of(name) is _Name.PLAIN:
            continue
        start, end = _value_span(text, assignment, assignment.end() + _JUDGED_LENGTH)
        if not text.startswith(MASK, start) and _is_secret(name, text[start:end]):
            start, end = _value_span(text, assignment, len(text))
            parts += [text[copied:start], MASK]
            copied = end
    return "".join(parts) + text[copied:]


def _value_span(text: str, assignment: re.Match[str], limit: int) -> tuple[int, int]:
    if quoted := _QUOTED_VALUE.match(text, assignment.end(), limit):
        return quoted.span(2)
    value = (_REST_OF_LINE if assignment[3] else _BARE_VALUE).match(text, assignment.end(), limit)
    assert value  # Both patterns match empty text.
    return value.span()


def _is_secret(name: str, text: str) -> bool:
    kind = _kind_of(name)
    if kind is _Name.PLAIN or _NO_SECRET.fullmatch(text):
        return False
    if kind is _Name.KEY:
        return any(not part.isalpha() for part in _RANDOM_PART.findall(text))
    if kind is _Name.TOKEN:
        return not (_NUMBER.fullmatch(text) or _VOCABULARY_ENTRY.fullmatch(text))
    return True


@lru_cache(maxsize=16384)
def _kind_of(name: str) -> _Name:
    *parents, leaf = (_words(level) for level in re.split(r"[./]", name))
    if not leaf or _DESCRIPTION.fullmatch(leaf[-1]):
        return _Name.PLAIN
    if _PASSWORD_NAME.search(leaf[-1]):
        return _Name.PASSWORD
    # The level above may name the owner, as in `wandb.key`.
    with_parent = [*(parents[-1] if parents else []), *leaf]
    is_credential = (
        any(_CREDENTIAL_NAME.fullmatch("".join(with_parent[-count:])) for count in (1, 2, 3))
        or _CREDENTIAL_INSIDE.search("".join(leaf))
        or any(_PASSWORD_NAME.search(words[-1]) for words in parents if words)
        or any("".join(words) == "apikeys" for words in parents)
    )
    if is_credential:
        return _Name.CREDENTIAL
    if leaf[-1] == "token":
        is_vocabulary = any(map(_VOCABULARY_NAME.fullmatch, leaf[:-1]))
        return _Name.KEY if is_vocabulary else _Name.TOKEN
    return _Name.KEY if leaf[-1] in ("key", "keys", "auth", "pwd", "pass") else _Name.PLAIN


def _words(name: str) -> list[str]:
    """`hfToken`, `HF_TOKEN_2` and `--hf-token` all give `hf` and `token`."""
    return [word.lower() for word in _WORD.findall(name)]
