"""Tags under the names that frameworks give them."""

import pytest

from mindinsight.doctor import roles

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


@pytest.mark.parametrize(("role", "tag"), [(r, tag) for r, tags in NAMES.items() for tag in tags])
def test_usual_names(role, tag):
    assert roles.roles_of(tag) == (role,)


@pytest.mark.parametrize(
    "tag",
    ["glossary", "best_loss", "loss_weight", "lr-SGD-momentum", "eval/samples_per_second", "epoch"],
)
def test_names_that_only_look_alike(tag):
    assert roles.roles_of(tag) == ()


def test_the_plainest_name_comes_first():
    assert roles.candidates(["train/box_loss", "train/loss"])["loss"][0] == "train/loss"


def test_losses_that_need_not_fall():
    tag_sets = (["loss", "rollout/ep_rew_mean"], ["Loss/D", "Loss/G"], ["loss", "accuracy"])
    assert list(map(roles.has_moving_target, tag_sets)) == [True, True, False]


def test_validations_in_folders_of_their_own():
    names = ["a/train", "a/validation", "b", "b/eval", "loss_train", "loss_val", "contest", "val"]
    assert roles.validation_partners(dict.fromkeys(names)) == {
        "a/train": "a/validation",
        "b": "b/eval",
        "loss_train": "loss_val",
    }
