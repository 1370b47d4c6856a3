"""Whether less or more of a metric is better."""

from __future__ import annotations

import re
from enum import Enum

_WORD = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])")
_LOWER = re.compile(r"loss(es)?|err(ors?)?|costs?|time|latency|regret|nll|ppl|perplexity")
_HIGHER = re.compile(
    r"(acc(uracy|uracies)?|top|precision|recall|f|ap|ar|map|bleu|rouge|r)\d*|"
    r"auc|auroc|auprc|m?iou|dice|scores?|rewards?|returns?|psnr|ssim|ndcg|mrr|em|mcc|success|"
    r"throughput|correct|pearson|spearman|correlation|elbo|likelihood"
)


class Goal(str, Enum):
    MINIMIZE = "minimize"
    MAXIMIZE = "maximize"

    @property
    def sign(self) -> int:
        """The factor that turns a value into one of which less is better."""
        return 1 if self is Goal.MINIMIZE else -1

    @staticmethod
    def guess(name: str) -> Goal:
        """Accuracies, rewards and their like are maximised. All else is minimised."""
        words = [word.lower() for word in _WORD.findall(name.replace("IoU", "iou"))]
        is_higher = any(map(_HIGHER.fullmatch, words)) and not any(map(_LOWER.fullmatch, words))
        return Goal.MAXIMIZE if is_higher else Goal.MINIMIZE
