"""Masking the values of a command line's options, whether it is a list or part of a text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from mindinsight.core.secrets.forms import MASK
from mindinsight.core.secrets.names import is_secret, is_unambiguous

_OPTION = re.compile(r"--?[A-Za-z][\w.-]*")
_PLURAL_OPTION = re.compile(r".*[^s]s")  # `--api-keys` has several values, and `--pass` has one.
_LOGIN_OPTION = re.compile(r"-u|--(?:[a-z]+[-_])?(?:user|login)")
_LOGIN = re.compile(r"(?!\d+:\d+$)([^\s:/]+):(?!//).+")  # `1000:1000` is Docker's user and group.
# yacs and Detectron2 take overrides as `SECTION.NAME value`.
_OVERRIDE_OPTION = re.compile(r"--(?:opts|options|set|overrides?)")
_OVERRIDE_NAME = re.compile(r"[A-Za-z]\w*(?:\.\w+)*")
_FILE_NAME = re.compile(r".*\.(?:txt|json|ya?ml|toml|ini|env|pem|sh)")

_QUOTED = r"""(?:'[^'\n]*'|"[^"\n]*")+"""
_WORD = r"""[^\s"'`|\\]+"""
_ARGUMENT = re.compile(f"{_QUOTED}|{_WORD}")
# An option with its values. The first of those may start with a dash, and the others may not.
# `--name=value` is left to `assignments`, unless it is a login.
_OPTION_IN_TEXT = re.compile(
    rf"""(-(?<![^\s"'`]-)-?[A-Za-z][\w.-]*)
    (\ + | (?<=-user)=)
    ((?:{_QUOTED}|(?!--|-[A-Za-z]\s){_WORD}) (?:\ +(?:{_QUOTED}|(?![-&;<>\#]){_WORD}))*)""",
    re.VERBOSE,
)


def masked_arguments(arguments: Sequence[str]) -> Iterator[str]:
    """Each argument, masked if an option or an override names it as a secret."""
    option, previous, value_count = "", "", 0
    for argument in arguments:
        name, equals, value = argument.partition("=")
        is_option = bool(_OPTION.fullmatch(name))
        is_value = not is_option or (value_count == 0 and not argument.startswith("--"))
        if is_value and (value_count == 0 or _PLURAL_OPTION.fullmatch(option)):
            shown = _masked_value(option, argument)
        else:
            shown = argument
        if not is_option and _is_secret_override(option, previous, argument):
            shown = MASK
        if is_option and shown == argument:
            option, value_count = name, 1 if equals else 0
            shown = name + equals + _masked_value(name, value)
        else:
            value_count += 1
        yield shown
        previous = argument


def masked_options(text: str, mask_quoted: Callable[[str], str]) -> str:
    """The same within a text. `mask_quoted` gets each quoted argument, which may be a command."""

    def masked_option(option: re.Match[str]) -> str:
        arguments = [_unquoted(argument) for argument in _ARGUMENT.findall(option[3])]
        _, *shown = masked_arguments([option[1], *arguments])
        replacements = iter(zip(arguments, shown))

        def replaced(match: re.Match[str]) -> str:
            argument, masked_argument = next(replacements)
            quote = match[0][0] if argument != match[0] else ""
            if masked_argument != argument:
                return quote + masked_argument + quote
            if not quote:
                return argument
            # The shell's `'"'"'` for a quote within quotes stays as it is.
            parts = match[0].split(quote)
            return quote.join(map(mask_quoted, parts))

        return option[1] + option[2] + _ARGUMENT.sub(replaced, option[3])

    return _OPTION_IN_TEXT.sub(masked_option, text)


def _unquoted(argument: str) -> str:
    return argument[1:-1] if argument[0] in "'\"" else argument


def _masked_value(option: str, value: str) -> str:
    if is_secret(option, value):
        return MASK
    if _LOGIN_OPTION.fullmatch(option) and (login := _LOGIN.fullmatch(value)):
        return f"{login[1]}:{MASK}"
    return value


def _is_secret_override(option: str, name: str, value: str) -> bool:
    """Elsewhere a name without a dot may be an entry of a list, or a variable to pass on."""
    if not ("." in name or _OVERRIDE_OPTION.fullmatch(option)):
        return False
    if not _OVERRIDE_NAME.fullmatch(name) or _FILE_NAME.fullmatch(name):
        return False
    return is_unambiguous(name) and is_secret(name, value)
