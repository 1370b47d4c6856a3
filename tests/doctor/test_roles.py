"""Tags under the names that frameworks give them."""

import numpy as np
import pytest

from mindinsight.doctor import roles
from tests.support.curves import falling, spiked, told, write

NAMES = {
    "loss": ["loss/auto", "epoch_loss", "train_loss_step", "train/loss", "Loss/train", "lm loss"],
    "validation_loss": ["val_loss", "eval/loss", "Loss/test", "lm loss validation"],
    "validation_score": ["val_acc", "eval/accuracy", "Accuracy/test", "val/mIoU"],
    "learning_rate": ["lr", "lr-Adam/pg1", "train/learning_rate", "epoch_learning_rate"],
    "loss_scale": ["loss-scale", "train/lossScale", "grad_scale"],
    "gradient_norm": ["train/grad_norm", "grad_2.0_norm_total", "global_norm"],
    "throughput": ["global_step/sec", "train/tokens_per_second", "time/fps"],
    "memory": ["hardware/process_rss", "mem-allocated-bytes", "gpu_memory"],
}
CHINESE_NAMES = {
    "loss": ["损失", "训练损失", "train/损失", "训练集/总损失", "训练loss", "均方差损失"],
    "validation_loss": ["验证损失", "验证集损失", "损失/测试", "val_损失"],
    "validation_score": ["验证准确率", "测试集/正确率", "eval/精度"],
    "learning_rate": ["学习率", "训练/学习率"],
    "loss_scale": ["损失缩放"],
    "gradient_norm": ["梯度范数"],
    "throughput": ["吞吐量"],
    "memory": ["显存占用"],
}


@pytest.mark.parametrize(
    ("role", "tag"), [(role, tag) for role in NAMES for tag in NAMES[role] + CHINESE_NAMES[role]]
)
def test_usual_names(role, tag):
    assert roles.roles_of(tag) == (role,)


@pytest.mark.parametrize(
    "tag",
    [
        *["glossary", "best_loss", "loss_weight", "lr-SGD-momentum", "eval/samples_per_second"],
        *["epoch", "最佳损失", "损失权重", "学习率衰减", "训练准确率"],
        *["neg_loss", "val/acc_drop", "val/1-acc", "负损失"],
    ],
)
def test_names_that_only_look_alike(tag):
    assert roles.roles_of(tag) == ()


def test_the_plainest_name_comes_first():
    assert roles.candidates(["train/box_loss", "train/loss"])["loss"][0] == "train/loss"
    assert roles.candidates(["分类损失", "训练损失"])["loss"][0] == "训练损失"


def test_chinese_tags_get_the_findings_of_english_ones(tmp_path):
    curves = spiked(), np.append(falling(300), falling(300)[::-1]), np.full(600, 0.1)
    english = write(tmp_path / "en", **dict(zip(["loss", "val_loss", "lr"], curves)))
    chinese = write(tmp_path / "zh", **dict(zip(["损失", "验证损失", "学习率"], curves)))
    assert told(chinese) == told(english)
    assert {rule for rule, _ in told(chinese)} == {"loss-spike", "overfitting"}


def test_losses_that_need_not_fall():
    tag_sets = (["loss", "rollout/ep_rew_mean"], ["Loss/D", "Loss/G"], ["loss", "accuracy"])
    assert list(map(roles.has_moving_target, tag_sets)) == [True, True, False]


def test_validations_in_folders_of_their_own():
    names = ["a/train", "a/validation", "b", "b/eval", "loss_train", "loss_val", "contest", "val"]
    assert roles.validation_partners(dict.fromkeys([*names, "c/训练", "c/验证"])) == {
        "c/训练": "c/验证",
        "a/train": "a/validation",
        "b": "b/eval",
        "loss_train": "loss_val",
    }
