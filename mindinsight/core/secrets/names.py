"""Telling from its name whether a value is a secret, and from the value if the name is unclear."""

from __future__ import annotations

import re
from enum import Enum, auto
from functools import lru_cache


class NameKind(Enum):
    """What a name says about its value."""

    PLAIN = auto()
    PASSWORD = auto()  # Any text or number is a secret.
    CREDENTIAL = auto()  # Any text is a secret.
    ACCESS_TOKEN = auto()  # `hf_token`: a secret, unless it reads like an entry of a vocabulary.
    TOKEN = auto()  # The same, but the name is also common for a piece of text.
    ABBREVIATION = auto()  # `pwd`, `pat`: a secret, unless it is a path, a count or a mode.
    BARE_KEY = auto()  # `key`: a secret if it may be random.
    KEY = auto()  # `sort_key`, `eos_token`: a secret if it is clearly random.


# Names. A word is in Latin letters, or is a run of Chinese characters.
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[\u4e00-\u9fff]+")
_HINT = re.compile(
    r"key|token|secret|pass|pw|pat|auth|bearer|credential|cookie|hook|[as]k|密|钥|令"
)
_OWNER = (
    "access|account|admin|anthropic|api|app|auth|aws|azure|bearer|bot|claude|client|comet|consumer|"
    "dashscope|database|db|deepseek|enc|encryption|ftp|gemini|gh|git|github|gitlab|google|groq|hf|"
    "huawei|hub|huggingface|kaggle|licen[cs]e|mail|master|mlflow|modelarts|modelscope|mysql|"
    "neptune|obs|openai|openrouter|oss|private|proxy|qianfan|redis|refresh|secret|service|session|"
    "sign(?:ing)?|slack|smtp|ssh|storage|subscription|swanlab|user|wandb|webhook"
)
_PASSWORD_NAME = re.compile(
    r"(?:passw(?:or)?ds?|passphrase|secrets?|credentials?|密码|密碼|口令|密钥|秘钥|私钥)$"
)
_CREDENTIAL_NAME = re.compile(
    rf"(?:{_OWNER})(?:key|pass|pwd|pw|pat|auth|ak|sk)|(?:api|access|secret)(?:keys|keyid)"
    r"|authorization|cookies?|webhooks?|webhook(?:urls?|uri)"
)
_ACCESS_TOKEN_NAME = re.compile(rf"(?:{_OWNER})tokens?|.*访问令牌")
_CREDENTIAL_INSIDE = re.compile(r"passw(?:or)?d|(?:api|access|secret|private)(?:key|token)")
_ABBREVIATIONS = ("pwd", "pw", "auth", "bearer")
_ABBREVIATIONS_IF_ALONE = ("pass", "pat", "ak", "sk")  # Unlike `forward_pass` and `lang_sk`.
# `password_file` and `api_key_env` say where a secret is, or what it is like.
_DESCRIPTION = re.compile(r"file|path|dir|env|var|variable|name|type|mode|url|header|len|length|py")
_VOCABULARY_NAME = re.compile(
    r"[be]os|eo[dt]|pad|unk|mask|sep|cls|class|start|end|stop|special|image|video|audio|vision|"
    r"blank|delimiter|prefix|suffix|middle|placeholder|initializer|instance|per|first|last|next|"
    r"response|answer|assistant|human|instruction|prompt|role|think|trigger"
)
_EVERYDAY_NAME = re.compile(r"secrets?|credentials?|cookies?|authorization|webhooks?")

# Values.
_NO_SECRET = re.compile(r"|\*+|(?i:true|false|none|null)|\$\{.*|\$[A-Z_]+")
_VOCABULARY_ENTRY = re.compile(
    r"""
    -?\d{1,9}(?:\.\d+)? | \W* | cls|eos|mean|avg|max|first|last|none|all
    | [<\[\#].* | .*[:>]
    | (?!(?:Bearer|Basic|[Tt]oken)\ )\S*\s.*      # Several words
    """,
    re.VERBOSE | re.DOTALL,
)
_OTHER_SETTING = re.compile(
    r"""
    -?\d{1,5} | -?\d*\.\d+(?:e-?\d+)? | \de-?\d+  # A patience or a weight. A PIN is longer.
    | (?:~|\.{1,2})?/[\w./ -]{0,250} | [A-Z]:[\\/].*
    | \*.* | \^.* | .*(?:\\[dswb.]|\.\*).*        # A pattern
    | yes|no|on|off|auto|default|basic|bearer|digest|token|password|oauth2?|jwt|iam|ldap|kerberos
    | forward|backward|train|eval|test|first|last|all|-?inf|nan
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LABEL_ID = re.compile(r"\d{1,3}")  # `label2id` may have a class "secret".
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_ALPHANUMERIC = re.compile(r"[A-Za-z0-9]+")
# How long a mix of letters and digits must be. Names such as `resnet50v2` are mostly shorter.
_MAYBE_RANDOM_LENGTH, _RANDOM_LENGTH = 12, 16
_PIN_LENGTH = 6


_MAY_BE_NUMBERS = (NameKind.PASSWORD, NameKind.ABBREVIATION)


def is_secret(name: str, value: str) -> bool:
    """Whether a setting's value is a secret. The name has dots between the levels of a config."""
    kind = kind_of(name)
    if kind is NameKind.PLAIN or _NO_SECRET.fullmatch(value):
        return False
    if kind is NameKind.KEY:
        return _looks_random(value, _RANDOM_LENGTH)
    if kind is NameKind.BARE_KEY:
        return _looks_random(value, _MAYBE_RANDOM_LENGTH)
    if kind is NameKind.ACCESS_TOKEN and value.isdigit():
        return len(value) >= _PIN_LENGTH
    if kind in (NameKind.TOKEN, NameKind.ACCESS_TOKEN):
        return not _VOCABULARY_ENTRY.fullmatch(value.strip())
    if kind is NameKind.ABBREVIATION:
        return not _OTHER_SETTING.fullmatch(value)
    return not (name.lower().endswith("secret") and _LABEL_ID.fullmatch(value))


def is_secret_number(name: str, number: float) -> bool:
    return kind_of(name) in _MAY_BE_NUMBERS and is_secret(name, str(number))


def is_secret_in_text(name: str, value: str, may_be_prose: bool) -> bool:
    """Like `is_secret`, but an ambiguous name counts only if its value may be random.

    `may_be_prose` is for `name: value`, where everyday words are ambiguous too.
    """
    if not is_secret(name, value):
        return False
    if may_be_prose and not value[0].isascii():
        return False
    if may_be_prose and _EVERYDAY_NAME.fullmatch(name.lower()):
        return _looks_random(value, _MAYBE_RANDOM_LENGTH)
    return is_unambiguous(name) or _looks_random(value, _MAYBE_RANDOM_LENGTH)


def is_unambiguous(name: str) -> bool:
    """Whether the name is that of a credential wherever it appears."""
    if kind_of(name) is NameKind.ABBREVIATION:
        return is_password(name)
    return kind_of(name) in (NameKind.PASSWORD, NameKind.CREDENTIAL, NameKind.ACCESS_TOKEN)


def is_password(name: str) -> bool:
    """Whether a person chose the value, so that it may have spaces."""
    return kind_of(name) is NameKind.PASSWORD or _words(name)[-1:] in (["pwd"], ["pw"])


@lru_cache(maxsize=16384)
def kind_of(name: str) -> NameKind:
    if not _HINT.search(name.lower()):
        return NameKind.PLAIN
    *parents, leaf = (_words(level) for level in re.split(r"[./]", name))
    if len(leaf) > 1 and leaf[-1] in ("value", "str", "string"):
        leaf.pop()
    return _kind_of_words(parents, leaf) if leaf else NameKind.PLAIN


def _kind_of_words(parents: list[list[str]], leaf: list[str]) -> NameKind:
    # The level above may name the owner, as in `wandb.key`.
    parent = parents[-1] if parents else []
    endings = ["".join([*parent, *leaf][-count:]) for count in (1, 2, 3)]
    if _PASSWORD_NAME.search(leaf[-1]):
        return NameKind.PASSWORD
    if any(map(_CREDENTIAL_NAME.fullmatch, endings)):
        return NameKind.CREDENTIAL
    if _DESCRIPTION.fullmatch(leaf[-1]):
        return NameKind.PLAIN
    if any(map(_is_section_of_secrets, parents)):
        return NameKind.CREDENTIAL
    if parent[-1:] == ["tokens"]:
        endings.append(f"{leaf[-1]}token")  # `tokens.hf`
    if any(map(_ACCESS_TOKEN_NAME.fullmatch, endings)):
        return NameKind.ACCESS_TOKEN
    if _CREDENTIAL_INSIDE.search("".join(leaf)):
        return NameKind.CREDENTIAL
    return _ambiguous_kind(parent, leaf)


def _is_section_of_secrets(words: list[str]) -> bool:
    return bool(words and _PASSWORD_NAME.search(words[-1])) or "".join(words) == "apikeys"


def _ambiguous_kind(parent: list[str], leaf: list[str]) -> NameKind:
    *qualifiers, word = leaf
    if word == "token" or word.endswith("令牌"):
        is_vocabulary = any(map(_VOCABULARY_NAME.fullmatch, qualifiers))
        return NameKind.KEY if is_vocabulary else NameKind.TOKEN
    if word in _ABBREVIATIONS or (word in _ABBREVIATIONS_IF_ALONE and not qualifiers):
        return NameKind.ABBREVIATION
    if leaf == ["key"]:
        return NameKind.BARE_KEY
    if word in ("key", "keys", *_ABBREVIATIONS_IF_ALONE) or parent in (["keys"], ["tokens"]):
        return NameKind.KEY
    return NameKind.PLAIN


def _words(name: str) -> list[str]:
    """`hfToken`, `HF_TOKEN_2` and `--hf-token` all give `hf` and `token`."""
    return [word.lower() for word in _WORD.findall(name)]


def _looks_random(value: str, length: int) -> bool:
    parts = _ALPHANUMERIC.findall(value)
    is_mixed = any(len(part) >= length and not part.isalpha() for part in parts)
    return is_mixed or bool(_UUID.search(value))
