"""What a scalar's name says about it, in English or Chinese."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from mindinsight.model.goal import Goal


def _any_of(english: str, chinese: str = "") -> re.Pattern[str]:
    """Patterns separated by white space. An English one matches whole words, joined by `_`."""
    words = "|".join(english.split()).replace("_", " ")
    return re.compile("|".join([rf"\b(?:{words})\b", *chinese.split()]))


_WORD = re.compile(r"[A-Za-z]+|\d+|[^\W\dA-Za-z_]+")
_PER_SECOND = re.compile(r"/(s|sec|second)\b")
_MINUS = re.compile(r"(?i)(^|[/(]|(?:val|eval|test|train)[_ ])(?:(?:1|1\.0|100) ?)?-(?=\D)")
_CAMEL_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")

_SETTING_OR_STATISTIC = _any_of(
    r"""
    std stdev stddev stderr (?<!explained_)var(iance)? coeff? coefficient lambda threshold
    (?<!multi_)scal(e|er|ing) weight$ bias$ decay momentum temperature epsilon lr learning_rate
    rejected (grad|gradient|weight|param|update)s?_(\d+_)*(norm|ratio|mean|max|min) gnorm
    """,
    "学习率 标准差 方差 范数 权重 缩放 阈值 温度",
)
_LOSS = _any_of(r"[a-z]*loss(es)? nll xent cross_entropy", "损失 交叉熵")
_HIGHER_EXCEPTIONS = _any_of(
    r"""
    per_(s|sec|second) (steps|samples|tokens|images|frames)_(s|sec) (survival|alive)_time
    """,
    "每秒",
)
_LOWER = _any_of(
    r"""
    err errors? costs? regret penalty
    mse rmse nmse nrmse msle rmsle mae mase mape smape wape rmsd crps brier ece fpr fnr
    ppl perplexity bpc bpb bpd bits_per ter toxicity hallucinations?
    wer cer eer der mcd rtf fad
    fid kid fvd lpips niqe brisque epe mpjpe ade fde nme abs_rel chamfer hausdorff hd_95
    time timing runtime latency duration seconds ttft mean_rank failure_rate miss_rate
    """,
    "误差 错误率 错率 误检率 漏检率 误报率 漏报率 失败率 困惑度 代价 耗时 用时 时延 延迟",
)
_HIGHER = _any_of(
    r"""
    [amo]?acc accuracy accuracies top_\d+ prec precision recall sensitivity specificity tpr
    f_(\d+|beta|measure) fscore auc auroc auprc aupr rocauc mcc matthews kappa correct
    r_\d+ explained_var(iance)? pearsonr? spearmanr? kendall corr correlation elbo likelihood
    m?ap ar [mw]?iou jaccard m?dice dsc pq pck oks mota hota idf_1 nds psnr m?s?ssim vmaf
    exact_match em bleu sacrebleu rouge(l|lsum)? meteor cider spice chrf comet bleurt bertscore
    mrr ndcg hits? hr_\d+ nmi ari silhouette
    pesq e?stoi (si)?sdr (si)?snr mos utmos dnsmos
    rewards? rew returns? ep_ret success successes successful win_?rate solved elo
    pass_(at_)?\d+ pass_rate mmlu gsm_8_k hellaswag humaneval mbpp gpqa ifeval winogrande
    scores? fitness throughput fps sps wps mfu tflops speedup
    """,
    """
    准确 正确率 精度 精确率 精准率 查准率 查全率 召回 命中率 成功率 通过率 胜率 匹配率 识别率
    交并比 信噪比 相关系数 得分 分数 奖励 回报 收益 吞吐 似然
    """,
)
_WITHOUT_DIRECTION = _any_of(
    r"""
    norm entropy kl clipfrac clip count num size len length episodes updates timesteps tokens
    samples flos mem memory hardware utilization
    """,
    "熵 长度 数量 显存 内存",
)
_COUNTER = _any_of(
    r"^((train|training|trainer|global|current|total)_)*(epoch|step|iter|iteration)s?$",
    "轮次 轮数 步数 迭代",
)

_GOALS = (
    (_HIGHER_EXCEPTIONS, Goal.MAXIMIZE),
    (_LOSS, Goal.MINIMIZE),
    (_LOWER, Goal.MINIMIZE),
    (_HIGHER, Goal.MAXIMIZE),
    (_WITHOUT_DIRECTION, None),
)
"""The first that matches decides, so `reward_loss` is a loss and `fid_score` is an FID."""

_QUALIFIERS = (
    r"(?: ?(?:train|training|val|valid|validation|eval|test|best|final|total|avg|average|mean|"
    r"median|root|squared|absolute|percentage|log|episode|episodic|top \d+|si|mse|"
    r"训练集?|验证集?|测试集?|平均|对数))* ?"
)
_NEGATING_PREFIX = re.compile(
    rf"{_QUALIFIERS}(?:neg|negative|negated|(?:1 |one )?minus|no|non|(?:drop|decrease) in|"
    rf"负|不|无|未){_QUALIFIERS}"
)
"""All that stands before the metric's word. In `hard_neg_loss`, `neg` is a kind of sample."""
_NEGATING_SUFFIX = re.compile(
    r"^ free\b|(?:\b(?:drop|decrease|decline|degradation|reduction)|下降|降低|降幅|减少)"
    r" ?(?:rate|ratio|pct|percent|率|量)?$"
)
_IMPROVEMENT = _any_of("improvement$ gain$", "提升$ 改善$")
_MODIFIER = _any_of(
    """
    neg negative negated minus no non not inv inverse free drop decrease decline degradation
    reduction increase improvement gain gap diff difference delta change
    """,
    "负 不 无 未 下降 降低 降幅 减少 提升 改善 差距 差值 变化",
)
_ENDS_AS_ERROR = _any_of(r"[a-z]*loss(es)?$ err$ errors?$", "损失$ 误差$ 错误率$")


class NameReading(NamedTuple):
    """What a name says about a metric's direction.

    `is_negated` says that it reverses the metric that it names, as `neg_loss` does. A name
    `is_compound` if it has a word that may do so, or words of both directions. It can be misread.
    """

    goal: Goal | None = None
    is_negated: bool = False
    is_compound: bool = False


def goal_of_name(name: str) -> Goal | None:
    """None if the name is unknown, or if neither direction is better, as for a learning rate."""
    return read_name(name).goal


@lru_cache(1 << 16)
def read_name(name: str) -> NameReading:
    """The last part of a path that says anything decides, so `time/fps` is a speed."""
    if _matches(_SETTING_OR_STATISTIC, name) and not name.lower().endswith(("loss", "损失")):
        return NameReading()
    spelled_out = _MINUS.sub(r"\1 minus ", _PER_SECOND.sub(" per second", name))
    for part in reversed(spelled_out.split("/")):
        for pattern, goal in _GOALS:
            if match := _search(pattern, part):
                return _read_part(part, match, goal) if goal else NameReading()
    return NameReading()


def _read_part(part: str, metric: re.Match[str], goal: Goal) -> NameReading:
    """`metric` is the word that has the `goal`. The words around it may reverse that."""
    before, after = metric.string[: metric.start()], metric.string[metric.end() :]
    is_negated = bool(_NEGATING_PREFIX.fullmatch(before)) != bool(_NEGATING_SUFFIX.search(after))
    if _IMPROVEMENT.search(after):
        is_negated = goal is Goal.MINIMIZE
    if is_negated:
        return NameReading(goal.opposite, is_negated=True, is_compound=True)
    is_mixed = (
        goal is Goal.MINIMIZE and _matches(_HIGHER, part) and not _matches(_ENDS_AS_ERROR, part)
    )
    return NameReading(goal, is_compound=is_mixed or _matches(_MODIFIER, part))


@lru_cache(1 << 16)
def may_be_metric(name: str) -> bool:
    """False for a learning rate, a counter and their like, whose trend is no improvement."""
    if _matches(_SETTING_OR_STATISTIC, name) or _matches(_WITHOUT_DIRECTION, name):
        return False
    return not _matches(_COUNTER, name)


@lru_cache(1 << 16)
def is_loss(name: str) -> bool:
    return _matches(_LOSS, name) and goal_of_name(name) is Goal.MINIMIZE


def _matches(pattern: re.Pattern[str], name: str) -> bool:
    return _search(pattern, name) is not None


def _search(pattern: re.Pattern[str], name: str) -> re.Match[str] | None:
    """`valLoss` is two words and `mIoU` is one, so both readings are tried."""
    for text in (_CAMEL_BOUNDARY.sub(" ", name), name):
        if match := pattern.search(" ".join(_WORD.findall(text)).lower()):
            return match
    return None
