"""Masking the credentials in Python source. Only strings and comments can hold one."""

from __future__ import annotations

import re
from functools import lru_cache

from mindinsight.core.secrets.forms import MASK, masked_forms
from mindinsight.core.secrets.masking import masked_text
from mindinsight.core.secrets.names import is_secret

# A quoted line may be cut short, so a string needs no end.
_STRING_OR_COMMENT = re.compile(r"""("{3}|'{3}|["'])((?:\\.|(?!\1).)*)(\1?)|#.*""")
_NAME_BEFORE_STRING = re.compile(
    r"""
    (?: (?<![\w.]) ([\w.]+) (?::\ ?[\w\[\]| .]+)? \ * =            # password: str =
      | ["'] ([\w.-]+) ["'] (?: \]\ *= | \ *: )                    # os.environ["HF_TOKEN"] =
      | (?:getenv|get|setdefault) \( ["'] ([\w.-]+) ["'] ,         # os.getenv("HF_TOKEN",
      | ["'] (--[\w.-]+) ["'] [^()]* default\ ?=                   # "--password", default=
    ) \ * [bfru]{0,2} \Z
    """,
    re.VERBOSE,
)
_NAME_REACH = 120  # How many characters before a string are searched for its name.


def masked_source(code: str) -> str:
    """Source code in which each credential is `***`. Every line keeps its number.

    >>> masked_source('login(token=args.token, password="abc")')
    'login(token=args.token, password="***")'
    """
    return "\n".join(map(masked_line, masked_forms(code).split("\n")))


@lru_cache(maxsize=4096)  # A dump quotes the same lines in every step.
def masked_line(line: str) -> str:
    """One line of source code, in which each credential is `***`."""
    return _STRING_OR_COMMENT.sub(_masked_string, line)


def _masked_string(match: re.Match[str]) -> str:
    opening, content, closing = match.groups()
    if opening is None:
        return masked_text(match[0])
    start = match.start()
    names = _NAME_BEFORE_STRING.search(match.string, max(start - _NAME_REACH, 0), start)
    if names and is_secret("".join(names.groups("")), content):
        return opening + MASK + closing
    return opening + masked_text(content) + closing
