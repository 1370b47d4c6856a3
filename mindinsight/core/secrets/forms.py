"""Credentials that are recognised without a name: vendors' tokens, private keys and URLs."""

from __future__ import annotations

import re

MASK = "***"

_VENDOR_TOKEN = re.compile(
    r"""
    (?<![\w-])(?:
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
    re.VERBOSE | re.ASCII,
)
# Without its last line, a key ends with the last character that Base64 allows.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----"
    r"(?:(?:(?!-----BEGIN ).)*?-----END [A-Z ]{0,30}PRIVATE KEY-----|[A-Za-z0-9+/=\s\\]*)",
    re.DOTALL,
)
# Each has one group, which is what stays before the secret. They are separate patterns since one
# that starts with fixed text is found many times faster.
_AFTER_PREFIX = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"(Bearer )(?![A-Za-z][a-z]*(?![\w-]))[\w.~+/=-]{12,}",
        r"(Authorization: (?:Basic|Bearer|Token) )[\w.~+/=-]+",
        r"(hooks\.slack\.com/services/)[\w/]+",
        r"(discord\.com/api/webhooks/)[\w/-]+",
        r"(/open-apis/bot/(?:v2/)?hook/)[\w-]+",  # Feishu and Lark
        r"(api\.telegram\.org/bot)\d+:[\w-]+",
        # A password may hold a slash. The port in `host:80/model@main` is no password.
        r"""(://)(?<!file://)[\w.%+-]*:(?!\d+[/?#])[^\s"'@]{0,200}(?:@[^\s"'/?#,]*)?(?=@)""",
        r"""(://)(?!git@)[^/?#\s"',]+(?=@)""",
    )
]
# DingTalk's webhooks have `access_token` and `sign`, and WeCom's have `key`.
_URL_PARAMETER = re.compile(
    r"""([?&](?:[\w-]{0,20}signature|sign?|key|(?:access_)?token)=)[^&#\s"'|)]+""", re.IGNORECASE
)


def masked_forms(text: str) -> str:
    """The text with `***` for each credential of a known form. It keeps its number of lines."""
    text = _PRIVATE_KEY.sub(lambda key: MASK + "\n" * key[0].count("\n"), text)
    text = _VENDOR_TOKEN.sub(MASK, text)
    for pattern in _AFTER_PREFIX:
        text = pattern.sub(rf"\1{MASK}", text)
    return _URL_PARAMETER.sub(rf"\1{MASK}", text) if "://" in text else text
