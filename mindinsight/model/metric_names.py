"""What a scalar's name says about it, in English or Chinese."""

from __future__ import annotations

import re
from functools import lru_cache

from mindinsight.model.goal import Goal


def _any_of(english: str, chinese: str = "") -> re.Pattern[str]:
    """Patterns separated by white space. An English one matches whole words, joined by `_`."""
    words = "|".join(english.split()).replace("_", " ")
    return re.compile("|".join([rf"\b(?:{words})\b", *chinese.split()]))


_WORD = re.compile(r"[A-Za-z]+|\d+|[^\W\dA-Za-z_]+")
_PER_SECOND = re.compile(r"/(s|sec|second)\b")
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
    neg_(root_)?(mean|median)_\w+_(\w+_)?error neg_log_loss neg_brier
    per_(s|sec|second) (steps|samples|tokens|images|frames)_(s|sec) (survival|alive)_time
    """,
    "每秒",
)
_LOWER = _any_of(
    r"""
    err errors? costs? regret penalty neg(ative)?_(log_)?(likelihood|elbo|reward|return)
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
    交并比 信噪比 相关系数 得分 分数 奖励 回报 收益 吞吐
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


@lru_cache(1 << 16)
def goal_of_name(name: str) -> Goal | None:
    """None if the name is unknown, or if neither direction is better, as for a learning rate.

    The last part of a path that says anything decides, so `time/fps` is a speed.
    """
    if _matches(_SETTING_OR_STATISTIC, name) and not name.lower().endswith(("loss", "损失")):
        return None
    for part in reversed(_PER_SECOND.sub(" per second", name).split("/")):
        for pattern, goal in _GOALS:
            if _matches(pattern, part):
                return goal
    return None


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
    """`valLoss` is two words and `mIoU` is one, so both readings are tried."""
    readings = name, _CAMEL_BOUNDARY.sub(" ", name)
    return any(pattern.search(" ".join(_WORD.findall(text)).lower()) for text in readings)
