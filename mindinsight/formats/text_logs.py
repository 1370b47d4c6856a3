"""The curves in what a training printed."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mindinsight.core.errors import InvalidValueError
from mindinsight.core.patterns import search_all
from mindinsight.core.text import decoded
from mindinsight.formats.text_files import pieces
from mindinsight.model.series import Floats, Integers

_LONGEST_LINE = 1 << 16
_COLOUR = re.compile(r"\x1b\[[\d;?]{0,20}[A-Za-z]")
_NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?|nan|inf(?:inity)?)(?![\w]|\.\d)"
# What may come between a name and its number: `': '`, ` is `, `=tensor(`.
_BETWEEN = (
    r"""['"]?(?:\s*[:=]|\s+is\s|\s)[\s(]*(?:[\w.]{1,20}\((?:shape=.{1,60}?value=)?)?['"\[\s]*"""
)
_QUALIFIER = re.compile(
    r"(?<![\w/])(?:lm|train(?:ing)?|val(?:id(?:ation)?)?|eval|test|avg|average|mean|total|best|"
    r"final) $",
    re.IGNORECASE,
)
_NAME_START = re.compile(r"[\w/]*$")
_COUNT = r"""['"]?[\s:=\[#]{1,20}(\d{1,12})(?![\d.]\d|\d)(?:\s*/\s*(\d{1,12}))?"""
_STEPS = [
    re.compile(rf"(?<![\w/])(?<!per ){names}{_COUNT}", re.IGNORECASE)
    for names in ("global[_ ]steps?", "(?:(?:train[_/]|cur_)?step|iter(?:ation)?|batch(?:_idx)?)")
]
_EPOCH = re.compile(rf"(?<![\w/])(?<!per )epoch{_COUNT}", re.IGNORECASE)
_WITHIN_EPOCH = re.compile(r"\[\s*(\d{1,12})\s*/\s*(\d{1,12})\s*[](]")
_BAR = re.compile(r"(?<!\d)(\d{1,12})/(\d{1,12}) [\[━]")


class Curve(NamedTuple):
    """Its steps rise. If they are not `is_stated`, they only count the values from 1.

    `resolution` is the unit of the last digit that was printed.
    """

    step: Integers
    value: Floats
    is_stated: bool = True
    resolution: float = 0
    dropped: int = 0


class _Mention(NamedTuple):
    """`total` is the steps of an epoch or of a progress bar, or 0."""

    number: str
    epoch: int | None
    step: int | None
    total: int = 0
    is_bar: bool = False


def by_keyword(path: Path, keyword: str) -> dict[str, Curve]:
    """The numbers that follow any name with this word in it, by that name in lower case."""
    form = re.compile(rf"({re.escape(keyword)}[\w/]{{0,60}}){_BETWEEN}({_NUMBER})", re.IGNORECASE)
    mentions, epoch, wanted = defaultdict(list), None, keyword.lower()
    for line in (line for lines in _batches(path) for line in lines):
        lower = line.lower()
        if "epoch" in lower and (told := _EPOCH.search(line)):
            epoch = int(told[1])  # It may have a line of its own.
        for found in form.finditer(line) if wanted in lower else ():
            name = _name_before(lower[max(found.start() - 80, 0) : found.start()]) + found[1]
            mentions[name.lower()].append(_mention(found[2], line, epoch))
    return {name: _curve(own) for name, own in mentions.items()}


def by_pattern(path: Path, pattern: str) -> Curve:
    """The number is the group `value`, or else the first that is not `step` or `epoch`."""
    mentions = []
    for lines in _batches(path):
        for found in filter(None, search_all(pattern, lines)):
            named = found.groupdict()
            places = {found.re.groupindex.get(name) for name in ("step", "epoch")}
            place = next((n for n in range(1, found.re.groups + 1) if n not in places), 0)
            if (number := found["value" if "value" in named else place]) is None:
                continue
            own = named.get("epoch") or ((told := _EPOCH.search(found.string)) and told[1])
            try:
                float(number)
                epoch = int(own[:13]) if own else None
                mention = _mention(number, found.string, epoch)
                if named.get("step"):
                    mention = _Mention(number, epoch, int(named["step"][:13]))
            except ValueError:
                raise InvalidValueError(
                    f"{pattern!r} finds {found[0][:80]!r}, in which it must put a number into "
                    r"brackets, as loss=(\S+) does."
                ) from None
            mentions.append(mention)
    return _curve(mentions)


def _batches(path: Path) -> Iterator[list[str]]:
    """A progress bar's return to the start of its line ends that line too."""
    rest = b""
    for piece in pieces(path):
        *lines, rest = (rest[:_LONGEST_LINE] + piece).replace(b"\r", b"\n").split(b"\n")
        yield [_plain(line) for line in lines if line]
    yield [_plain(rest)]


def _plain(line: bytes) -> str:
    text = decoded(line[:_LONGEST_LINE])
    return _COLOUR.sub("", text) if "\x1b" in text else text


def _name_before(text: str) -> str:
    """`eval_` or `val `, which belong to the `loss` that follows."""
    found = _QUALIFIER.search(text[-12:]) if text.endswith(" ") else _NAME_START.search(text)
    return found[0] if found else ""


def _mention(number: str, line: str, epoch: int | None) -> _Mention:
    told = next(filter(None, (form.search(line) for form in _STEPS)), None)
    bar = None if told else _BAR.search(line)
    if not (found := told or bar or _WITHIN_EPOCH.search(_EPOCH.sub("", line))):
        return _Mention(number, epoch, None)
    return _Mention(number, epoch, int(found[1]), int(found[2] or 0), bool(bar))


def _curve(mentions: list[_Mention]) -> Curve:
    """Where most values have a step, the others are summaries, such as an epoch's mean."""
    placed = [one for one in mentions if one.step is not None]
    is_stated, epochs = True, [one.epoch for one in mentions]
    if placed and 2 * len(placed) >= len(mentions):
        bars = [one for one in placed if one.is_bar]
        pairs = list(_along_bars(bars) if 2 * len(bars) > len(placed) else _along_epochs(placed))
    elif None not in epochs and len(set(epochs)) == len(epochs) > 1:
        pairs = [(one.epoch or 0, one.number) for one in mentions]
    else:
        is_stated, pairs = False, [(n, one.number) for n, one in enumerate(mentions, 1)]
    step = np.array([min(step, 2**53) for step, _ in pairs], np.int64)
    value = np.array([float(number) for _, number in pairs])
    # As in a run, a later value at the same or an earlier step supersedes.
    stands = step < np.append(np.minimum.accumulate(step[::-1])[::-1][1:], 2**62)
    dropped = 0 if any(one.is_bar for one in placed) else len(mentions) - int(stands.sum())
    resolution = _resolution(number for _, number in pairs)
    return Curve(step[stands], value[stands], is_stated, resolution, dropped)


def _along_epochs(mentions: list[_Mention]) -> Iterator[tuple[int, str]]:
    """Steps that begin anew in each epoch are counted on."""
    steps, epochs = [one.step or 0 for one in mentions], [one.epoch or 0 for one in mentions]
    turns = [n for n in range(1, len(steps)) if epochs[n] > epochs[n - 1]]
    begin_anew = 2 * sum(steps[n] <= steps[n - 1] for n in turns) > len(turns)
    length = max(max(one.total for one in mentions), max(steps) + (0 in steps)) * begin_anew
    first = min(*epochs, 1)
    for mention, epoch, step in zip(mentions, epochs, steps):
        yield (epoch - first) * length + step, mention.number


def _along_bars(mentions: list[_Mention]) -> Iterator[tuple[int, str]]:
    """Each bar goes on where the last one ended. Those of another length are evaluations.

    A loop over tqdm shows a step's value before it counts that step, and counts only now and then.
    So if the first value comes at 0, each further drawing at one count is a further step.
    """
    [(total, _)] = Counter(one.total for one in mentions).most_common(1)
    own = [(one.step or 0, one.number) for one in mentions if one.total == total]
    is_ahead, done, last, step = own[0][0] == 0, 0, 0, 0
    for count, number in own:
        if count < last:
            done, step, last = done + total, 0, 0
        step, last = step + 1 if is_ahead and count == last else count, count
        if 0 < step <= total:
            yield done + step, number


def _resolution(numbers: Iterable[str]) -> float:
    places = []
    for number in numbers:
        digits, _, exponent = number.strip().lower().partition("e")
        if "." in digits:
            places.append(int(exponent or 0) - len(digits.partition(".")[2]))
    return math.pow(10, max(min(*places, 0), -300)) if places else 0
