"""Which of a run's scalars is its loss, its learning rate, and so on."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Literal, get_args

from mindinsight.model.metric_names import read_name

Role = Literal[
    "loss",
    "validation_loss",
    "validation_score",
    "learning_rate",
    "loss_scale",
    "gradient_norm",
    "throughput",
    "memory",
]
ROLES: tuple[Role, ...] = get_args(Role)

_WORD = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|[A-Z]|\d+|[\u4e00-\u9fff]+")
# Chinese has no spaces, so its terms are replaced by the English words that the patterns know.
_CHINESE_TERMS = {
    "loss": "损失函数|损失值|损失|交叉熵|代价",
    "train": "训练集|训练",
    "val": "验证集|验证|测试集|测试|评估|评测",
    "accuracy": "准确率|准确度|正确率|(?<!混合)精度",
    "iou": "交并比",
    "lr": "学习率|学习速率",
    "gradient": "梯度",
    "norm": "范数",
    "scale": "缩放",
    "throughput": "吞吐量|吞吐率|吞吐",
    "memory": "显存|内存",
    "free": "空闲|可用|剩余",
    "weight": "权重",
    "coef": "系数",
    "decay": "衰减",
    "best": "最佳|最优|最好",
    "min": "最小|最低",
    "max": "最大|最高",
    "std": "标准差|(?<!均)方差",
    "total": "总",
    "epoch": "轮次|每轮",
    "reward": "奖励|回报",
    "policy": "策略",
    "discriminator": "判别器",
}
_CHINESE_TERM = re.compile(
    "|".join(f"(?P<{word}>{terms})" for word, terms in _CHINESE_TERMS.items())
)
_HELD_OUT = r"\b(val|valid|validation|eval|evaluation|test|dev)\b"
_LOSS = r"\b(loss|losses|cost|nll|xent|cross entropy)\b"
_DERIVED = (
    r"\b(best|min|max|std|var|final|weight|coef|ratio|scale|scaler|time|vs (samples|tokens))\b"
)
# What a tag's words must match, and what they must not.
_NAMES: dict[Role, tuple[str, str]] = {
    "loss": (_LOSS, f"{_HELD_OUT}|{_DERIVED}"),
    "validation_loss": (f"(?=.*{_HELD_OUT}).*{_LOSS}", rf"{_DERIVED}|\bppl\b"),
    "validation_score": (
        rf"(?=.*{_HELD_OUT}).*\b(acc|accuracy|top 1|f 1|auc|auroc|m? ?io ?u|dice|bleu)\b",
        _DERIVED,
    ),
    "learning_rate": (r"\b(lr|learning rate)\b", r"\b(momentum|decay|vs samples)\b"),
    "loss_scale": (r"\b(loss|grad|amp) scal(e|er|ing)\b|^scaling sens", r"\bvs samples\b"),
    "gradient_norm": (
        r"\b(grad|grads|gradient|gradients|global) ([\d ]+|l 2 |total )?norm\b|\bgnorm\b",
        r"\b(weight|bias|gamma|beta|kernel|table|vs samples|max|clip)\b",
    ),
    "throughput": (
        r"\b(throughput|tflops|fps|wps|mfu)\b|\b(steps?|samples|tokens|images|batches|items|it) "
        r"(per )?(s|sec|second)\b",
        _HELD_OUT,
    ),
    "memory": (
        r"\b(mem|memory|rss|vram|allocated bytes)\b",
        r"\b(free|freed|available|total|count|util|utilization|inactive|pool)\b|"
        r"\ball allocated\b|^hardware memory used",
    ),
}
_PLAIN = frozenset(["auto", "train", "training", "step", "batch", "total", "all", "lm", "epoch"])
_REWARDED = re.compile(r"\b(rewards?|returns?|rew|td error|q values?|(policy|actor|value) loss)\b")
_ADVERSARIAL = re.compile(
    r"\b(d|disc|discriminator|critic|gan|adv|adversarial)\b.*\bloss\b|"
    r"\bloss\b.*\b(d|disc|discriminator|critic|gan|adv|adversarial)\b"
)
_VALIDATION_FOLDER = re.compile(
    r"(?i)(?:^|(?<=[/_-]))(?:validation|valid|val|eval|test|验证|测试)$"
)
_MOST_MEMORIES = 16


@lru_cache(1 << 16)
def words(tag: str) -> str:
    """`train/lossScale` gives `train loss scale`, and `验证集损失` gives `val loss`."""
    translated = _CHINESE_TERM.sub(lambda term: f" {term.lastgroup} ", tag)
    return " ".join(_WORD.findall(translated)).lower()


@lru_cache(1 << 16)
def roles_of(tag: str) -> tuple[Role, ...]:
    if read_name(tag).is_negated:  # `neg_loss` is meant to rise, and `val/acc_drop` to fall.
        return ()
    text = words(tag)
    return tuple(
        role
        for role, (wanted, unwanted) in _NAMES.items()
        if re.search(wanted, text) and not re.search(unwanted, text)
    )


def candidates(tags: Iterable[str], prefix: str = "") -> dict[Role, list[str]]:
    """For each role, the plainest name comes first: `train/loss` before `train/box_loss`."""
    found: dict[Role, list[str]] = {}
    for tag in tags:
        for role in roles_of(prefix + tag):
            found.setdefault(role, []).append(tag)
    return {role: sorted(own, key=oddity)[:_MOST_MEMORIES] for role, own in found.items()}


def oddity(tag: str) -> int:
    return sum(word not in _PLAIN for word in words(tag).split())


def has_moving_target(tags: Iterable[str]) -> bool:
    """In reinforcement learning and between adversaries, a loss is not meant to fall."""
    return any(_REWARDED.search(text) or _ADVERSARIAL.search(text) for text in map(words, tags))


def validation_partners(names: Mapping[str, object]) -> dict[str, str]:
    """Keras, Estimators and `add_scalars` write a validation into a run of its own.

    Gives each training's name with that of its validation.
    """
    found = {}
    for name in names:
        if match := _VALIDATION_FOLDER.search(name):
            stem = name[: match.start()]
            parent = stem.removesuffix("/") or "." if stem[-1:] in ("", "/") else None
            trainings = (f"{stem}train", f"{stem}training", f"{stem}Train", f"{stem}训练", parent)
            if training := next((one for one in trainings if one in names), None):
                found[training] = name
    return found
