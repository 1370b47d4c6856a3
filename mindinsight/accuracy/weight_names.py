"""Which weight of one network, or tensor of one checkpoint, is which of another."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection

_AS_IN_PYTORCH = {
    "gamma": "weight",
    "beta": "bias",
    "embedding_table": "weight",
    "moving_mean": "running_mean",
    "moving_variance": "running_var",
}
# What wraps a whole network, and what may wrap any of its modules.
_OUTER = re.compile(r"^(?:(?:\w*state_dict|model(?:_state)?|_?net(?:work)?|_backbone|module)\.)+")
_INNER = re.compile(r"(?<![^.])(?:module|_orig_mod|_(?:fsdp|checkpoint)_wrapped_module)\.")


def partners(target: Collection[str], golden: Collection[str]) -> dict[str, str]:
    """The golden name for each of the target's that has one. An ambiguous name has none."""
    found = {name: name for name in target if name in golden}

    def rest(key: Callable[[str], str]) -> tuple[dict[str, str], dict[str, str]]:
        taken = set(found.values())
        return (
            _by_key([name for name in target if name not in found], key),
            _by_key([name for name in golden if name not in taken], key),
        )

    for key in (translated, unwrapped):
        ours, theirs = rest(key)
        found.update({name: theirs[own] for own, name in ours.items() if own in theirs})
    prefixed: dict[str, str] = {}
    for ours, theirs in map(rest, (unwrapped, translated)):
        backwards = {name: own for own, name in _without_prefix(theirs, ours).items()}
        prefixed = max(prefixed, _without_prefix(ours, theirs), backwards, key=len)
    # With fewer, the prefix is rather that of an optimizer's moments.
    return {**found, **prefixed} if len(prefixed) > len(found) else found


def translated(name: str) -> str:
    """Without the wrappers of modules, and with PyTorch's word for MindSpore's."""
    owner, dot, own = _INNER.sub("", name).rpartition(".")
    return owner + dot + _AS_IN_PYTORCH.get(own, own)


def unwrapped(name: str) -> str:
    return _OUTER.sub("", translated(name))


def _by_key(names: list[str], key: Callable[[str], str]) -> dict[str, str]:
    uses = Counter(map(key, names))
    return {key(name): name for name in names if uses[key(name)] == 1}


def _without_prefix(longer: dict[str, str], shorter: dict[str, str]) -> dict[str, str]:
    """The pairs that the best prefix gives, such as `backbone.`."""
    pairs: dict[str, dict[str, str]] = {}
    for key, name in longer.items():
        for dot in re.finditer(r"\.", key):
            if (partner := shorter.get(key[dot.end() :])) is not None:
                pairs.setdefault(key[: dot.end()], {})[name] = partner
    return max(pairs.values(), key=len, default={})
