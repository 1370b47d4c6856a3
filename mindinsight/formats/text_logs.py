"""The curves in what a training printed."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from regex import Match

from mindinsight.core.errors import InvalidValueError
from mindinsight.core.patterns import search_all
from mindinsight.core.text import decoded, path_text
from mindinsight.formats.text_files import pieces
from mindinsight.model.series import Floats, Integers

_LONGEST_LINE = 1 << 16
_COLOUR = re.compile(r"\x1b\[[\d;?]{0,20}[A-Za-z]")
_NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?|nan|inf(?:inity)?)(?![\w]|\.\d)"
# What may come between a name and its number: `': '`, ` is `, `=tensor(`, a full-width colon.
_BETWEEN = (
    r"""['"]?(?:\s*[:=\uff1a]|\s+is\s|\s)[\s(]*"""
    r"""(?:[\w.]{1,20}\((?:shape=.{1,60}?value=)?)?['"\[\s]*"""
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
_VALUE = r"[^\s,;|)\]}]*"
_LABEL = re.compile(r"[^\d]{1,20}$")
_BAR = re.compile(r"(?<!\d)(\d{1,12})/(\d{1,12}) [\[━]")


class Curve(NamedTuple):
    """Its steps never fall, but may repeat. If they are not `is_stated`, they count from 1.

    `resolution` is the unit of the last digit that was printed. `dropped` counts the values that
    a resume replaced or that have no step, and `unparsed` the lines whose value is no number.
    """

    step: Integers
    value: Floats
    is_stated: bool = True
    resolution: float = 0
    dropped: int = 0
    unparsed: int = 0


class _Mention(NamedTuple):
    """`total` is the steps of an epoch or of a progress bar, or 0."""

    number: str
    epoch: int | None
    step: int | None
    total: int = 0
    is_bar: bool = False


def by_keyword(path: Path, keyword: str) -> dict[str, Curve]:
    """The numbers that follow any name with this word in it, by that name in lower case."""
    value = rf"(?P<separator>{_BETWEEN})(?P<number>{_NUMBER})|(?=(?P<bare>{_BETWEEN}))"
    form = re.compile(rf"({re.escape(keyword)}[\w/]{{0,60}})(?:{value})", re.IGNORECASE)
    mentions, epoch, wanted = defaultdict(list), None, keyword.lower()
    separators: dict[str, str] = {}
    unparsed: Counter[str] = Counter()
    for line in (line for lines in _batches(path) for line in lines):
        lower = line.lower()
        if "epoch" in lower and (told := _EPOCH.search(line)):
            epoch = int(told[1])  # It may have a line of its own.
        if wanted not in lower:
            continue
        matches = [(_name(match, lower), match) for match in form.finditer(line)]
        parsed = {name for name, match in matches if match["number"]}
        for name, match in matches:
            mention = _mention(match["number"] or "", line, epoch)
            if mention.number:
                mentions[name].append(mention)
                separators[name] = match["separator"].strip()
            elif name not in parsed and separators.get(name) == match["bare"].strip():
                unparsed[name] += _is_like(mention, mentions[name][-1])
    return {name: _curve(values, unparsed[name]) for name, values in mentions.items()}


def _name(match: re.Match[str], lower: str) -> str:
    return _name_before(lower[max(match.start() - 80, 0) : match.start()]) + match[1].lower()


def _is_like(mention: _Mention, previous: _Mention) -> bool:
    """A setting such as `loss: focal` has no step, and a progress bar may be cut off anywhere."""
    return (mention.step is None) == (previous.step is None) and not mention.is_bar


def by_pattern(path: Path, pattern: str) -> Curve:
    """The number is the group `value`, or else the first that is not `step` or `epoch`."""
    mentions, unparsed, example = [], 0, None
    for lines in _batches(path):
        matches = search_all(pattern, lines)
        for match in filter(None, matches):
            group = _value_group(match)
            if match[group] is not None:
                mentions.append(_matched_mention(match, group, pattern, path))
                example = example or match
        if example:
            missed = [line for line, match in zip(lines, matches) if not match]
            unparsed += _count_near_misses(missed, example, pattern)
    return _curve(mentions, unparsed)


def _value_group(match: Match[str]) -> int:
    names = match.re.groupindex
    if "value" in names:
        return names["value"]
    taken = {names.get("step"), names.get("epoch")}
    return next((group for group in range(1, match.re.groups + 1) if group not in taken), 0)


def _matched_mention(match: Match[str], group: int, pattern: str, path: Path) -> _Mention:
    named, number = match.groupdict(), match[group]
    epoch_text = named.get("epoch") or ((told := _EPOCH.search(match.string)) and told[1])
    try:
        float(number)
        epoch = int(epoch_text[:13]) if epoch_text else None
        if named.get("step"):
            return _Mention(number, epoch, int(named["step"][:13]))
    except ValueError:
        raise InvalidValueError(
            f"In {path_text(path)}, {pattern!r} captures text that is not a number. "
            r"It must put a number into brackets, as loss=(\S+) does."
        ) from None
    return _mention(number, match.string, epoch)


def _count_near_misses(lines: list[str], example: Match[str], pattern: str) -> int:
    """The lines that would match with the example's value, as `loss=nan` would `loss=([\\d.]+)`."""
    group = _value_group(example)
    label = _LABEL.search(example.string, example.start(), example.start(group))
    if not label:
        return 0
    value = re.compile(f"(?<={re.escape(label[0])}){_VALUE}")
    repaired = [value.sub(example[group], line, count=1) for line in lines if label[0] in line]
    return sum(match is not None for match in search_all(pattern, repaired))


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


def _curve(mentions: list[_Mention], unparsed: int) -> Curve:
    """Where most values have a step, the others are summaries, such as an epoch's mean."""
    placed = [one for one in mentions if one.step is not None]
    is_stated, epochs = True, [one.epoch for one in mentions]
    if placed and 2 * len(placed) >= len(mentions):
        bars = [one for one in placed if one.is_bar]
        if 2 * len(bars) > len(placed):
            pairs = list(dict(_along_bars(bars)).items())  # A bar is redrawn: its last value holds.
        else:
            pairs = list(_along_epochs(placed))
    elif None not in epochs and len(set(epochs)) == len(epochs) > 1:
        pairs = [(one.epoch or 0, one.number) for one in mentions]
    else:
        is_stated, pairs = False, [(n, one.number) for n, one in enumerate(mentions, 1)]
    step = np.array([min(step, 2**53) for step, _ in pairs], np.int64)
    value = np.array([float(number) for _, number in pairs])
    step, is_current = _across_restarts(step)
    order = np.flatnonzero(is_current)[np.argsort(step[is_current], kind="stable")]
    dropped = 0 if any(one.is_bar for one in placed) else len(mentions) - len(order)
    resolution = _resolution(number for _, number in pairs)
    return Curve(step[order], value[order], is_stated, resolution, dropped, unparsed)


def _across_restarts(step: Integers) -> tuple[Integers, NDArray[np.bool_]]:
    """Each value's step, and whether it is current, where a log's steps go back.

    A counter that starts again in each epoch is counted on. Only a resume replaces values, and
    the lines of several ranks or a lone late result are no resume.
    """
    is_current = np.ones(len(step), np.bool_)
    starts = np.flatnonzero(np.diff(step) < 0) + 1
    if not len(starts):
        return step, is_current
    stretches = np.split(step, starts)
    if _are_epochs(stretches):
        lengths = [int(stretch[-1]) + int(stretch[0] == 0) for stretch in stretches]
        offsets = np.cumsum([0, *lengths[:-1]])
        return step + np.repeat(offsets, list(map(len, stretches))), is_current
    if _are_ranks(step, starts):
        return step, is_current
    replaced_from = np.inf
    for start, stretch in reversed(list(zip([0, *starts], stretches))):
        is_current[start : start + len(stretch)] = stretch < replaced_from
        if stretch[-1] > stretch[0]:
            replaced_from = min(replaced_from, stretch[0])
    return step, is_current


def _are_epochs(stretches: list[Integers]) -> bool:
    """All begin alike. A last one longer than all others together follows failed launches."""
    *earlier, last = stretches
    if len(last) > sum(map(len, earlier)):
        return False
    return all(stretch[0] == last[0] for stretch in earlier)


def _are_ranks(step: Integers, starts: Integers) -> bool:
    """Ranks that print into one log repeat most steps, and overtake each other again and again."""
    _, repeats = np.unique(step, return_counts=True)
    return len(starts) > 1 and bool(np.median(repeats) > 1)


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
