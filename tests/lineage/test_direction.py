"""Whether higher or lower is better, and rankings that do not reward a run that went NaN."""

import csv
import gzip
import json
import math

import numpy as np
import pytest

import mindinsight as mi
from mindinsight.model.goal import Goal
from mindinsight.model.metric_names import goal_of_name
from tests.server.test_routes import ask
from tests.support.events import write_run
from tests.support.processes import checked

HIGHER = """
    eval/accuracy val_acc Top1 mIoU test/F1 Train/EpisodeReward mAP AUC_ROC exact_match eval/EM
    rollout/ep_rew_mean charts/episodic_return metrics/mAP50-95(B) eval_rougeLsum BLEU4 chrF++
    nDCG@10 pass@1 win_rate mmlu/acc_norm PSNR SI-SDR pesq losses/explained_variance time/fps
    train_speed(iter/s) neg_mean_squared_error 准确率 验证集准确率 val/召回率 平均奖励 F1分数
    val/neg_loss negLoss -loss neg_log_loss neg_root_mean_squared_log_error neg_brier_score 1-wer
    error_free_rate no_error_rate loss_reduction wer_improvement acc_gain 负损失 无错误率
    task1-acc 1-shot_acc no_aug_acc acc_drop_0.1 true_negative_accuracy
"""
LOWER = """
    loss/auto Loss/train top1_error reward_loss val/ppl mape eval/wer CER fid_score LPIPS val_RMSE
    negative_log_likelihood bits_per_byte train/step_time variance_loss 损失 验证损失 错误率 困惑度
    acc_drop top1_acc_drop drop_in_accuracy 1-acc val/1-dice 100-accuracy one_minus_iou neg_reward
    准确率下降 负对数似然 hard_neg_loss neg_sampling_loss neg_log_likelihood_loss 负样本损失
"""
NEITHER = """
    lr train/epoch grad_norm loss_scale losses/entropy train/reward_std acc_stderr hp_metric
    accumulated_steps grad_norm/score.weight 学习率
"""
RISE = np.linspace(0.1, 1, 30)


@pytest.mark.parametrize(
    ("names", "goal"), [(HIGHER, Goal.MAXIMIZE), (LOWER, Goal.MINIMIZE), (NEITHER, None)]
)
def test_what_a_name_says(names, goal):
    assert [name for name in names.split() if goal_of_name(name) is not goal] == []


def test_real_validation_metrics_have_a_direction(shared_data):
    tags = set()
    for path in (shared_data / "curves").glob("*.csv.gz"):
        with gzip.open(path, "rt") as file:
            tags.update(row["tag"] for row in csv.DictReader(file))
    held_out = {tag for tag in tags if tag.startswith(("val", "eval", "test", "metrics/"))}
    assert len(held_out) > 30
    # BLEU's brevity penalty and the two lengths that it is made of.
    assert {tag for tag in held_out if not goal_of_name(tag)} == {
        "eval/bp",
        "eval/ref_len",
        "eval/sys_len",
    }


def sweep_of(folder, tag, curve):
    """The setting `large` reaches twice the values of `small`."""
    random = np.random.default_rng(0)
    for size, factor in (("small", 1), ("large", 2)):
        for seed in range(3):
            values = factor * curve + random.normal(0, 0.01, len(curve))
            write_run(folder / f"{size}{seed}", {"size": size}, **{tag: values.tolist()})
    return folder


def best_of(table, metric):
    return [group.name for group in table.groups("size", metric=metric) if group.score.is_best]


@pytest.mark.parametrize(
    ("tag", "curve", "best", "source"),
    [
        ("exact_match", np.ones(1), "large", "name"),
        ("ep_rew_mean", RISE, "large", "name"),
        ("准确率", RISE[::-1], "large", "name"),
        ("wer", RISE, "small", "name"),
        ("loss", RISE, "small", "name"),
        ("dice_loss", RISE, "small", "name"),
        ("val/neg_loss", RISE, "large", "name"),
        ("error_free_rate", np.ones(30), "large", "name"),
        ("acc_drop", RISE[::-1], "small", "name"),
        ("1-acc", np.ones(1), "small", "name"),
        ("zork", RISE, "large", "curves"),
        ("zork", RISE[::-1], "small", "curves"),
    ],
)
def test_the_best_group(tmp_path, tag, curve, best, source):
    table = mi.open(sweep_of(tmp_path, tag, curve)).table()
    assert best_of(table, f"best:{tag}") == best_of(table, f"last:{tag}") == [f"size={best}"]
    assert table.direction(tag).source == table.importance(tag).goal_source == source


@pytest.mark.parametrize(
    ("tag", "curve"),
    [
        ("zork", np.ones(1)),
        ("zork", np.ones(30)),
        ("epoch", RISE),
        # The curves contradict what these compound names seem to say.
        ("neg_loss", RISE[::-1]),
        ("acc_drop", RISE),
        ("error_detection_f1", RISE),
        ("acc_gap", RISE[::-1]),
    ],
)
def test_without_evidence_nothing_is_best_until_the_user_says(tmp_path, tag, curve):
    experiment = mi.open(sweep_of(tmp_path, tag, curve))
    table = experiment.table()
    assert (table.direction(tag).goal, table.importance(tag).goal) == (None, None)
    scores = [group.score for group in table.groups("size", metric=tag)]
    assert {(score.verdict, score.rank, score.p_value) for score in scores} == {
        ("unranked", None, None)
    }
    assert f"best:{tag}" not in table.columns
    for arguments in ({"sort": f"best:{tag}"}, {"objective": tag}):
        with pytest.raises(ValueError, match="whether higher or lower is better"):
            experiment.table(**arguments)
    assert best_of(experiment.table(maximize=tag), f"best:{tag}") == ["size=large"]
    assert best_of(experiment.table(minimize=f"last:{tag}"), tag) == ["size=small"]


def test_curves_that_move_both_ways_give_no_direction(tmp_path):
    for index, curve in enumerate([RISE, RISE, RISE, -RISE, -RISE]):
        write_run(tmp_path / str(index), zork=curve.tolist())
    assert mi.open(tmp_path).table().direction("zork").goal is None


def test_the_command_line_and_the_server_say_the_direction(tmp_path, client_for):
    folder = sweep_of(tmp_path / "runs", "zork", np.ones(1))
    command = "groups", folder, "--by", "size", "--metric", "zork"
    asking = checked(*command).stdout
    assert "Add --maximize zork or --minimize zork." in asking
    assert "best" not in asking
    heading, _, _, first, _ = checked(*command, "--maximize", "zork").stdout.splitlines()
    assert heading == "last:zork: higher is better, as you set it."
    assert (first.split()[0], first.split()[-1]) == ("size=large", "best")
    document = json.loads(checked(*command, "--minimize", "zork", "--json").stdout)
    answer = ask(
        client_for(folder), "/api/table/groups", by=["size"], metric="zork", minimize=["zork"]
    )
    assert (answer["goal"], answer["goal_source"]) == ("minimize", "user")
    assert answer.items() <= document.items()


BROKEN = {
    "the metric": {"acc": [0.5, 0.99, math.nan]},
    "only the loss": {"acc": [0.5, 0.99, 0.99], "loss": [2, 1, math.inf]},
    "before any evaluation": {"loss": [math.nan]},
    "logged as zero": {"acc": [0.99], "train/loss": [2, 2, 2, 0, 0, 0, 0, 0]},
}


@pytest.mark.parametrize("metric", ["best:acc", "last:acc", "tail:acc"])
@pytest.mark.parametrize("broken", BROKEN)
def test_a_group_with_seeds_that_went_nan_is_not_the_best(tmp_path, broken, metric):
    for seed in range(3):
        write_run(tmp_path / f"calm{seed}", acc=[0.5, 0.7], loss=[2, 1], aux_loss=math.nan)
        write_run(tmp_path / f"wild{seed}", **(BROKEN[broken] if seed else {"acc": 0.9}))
    table = mi.open(tmp_path).table()
    calm, wild = (group.score for group in table.groups(pattern="[a-z]+", metric=metric))
    assert (calm.verdict, calm.rank, calm.diverged) == ("best", 1, 0)
    assert (wild.verdict, wild.rank, wild.diverged, wild.is_best) == ("diverged", 2, 2, False)
    assert table.importance(metric).non_finite == 2


def test_no_group_is_the_best_if_each_has_a_nan(tmp_path):
    for name in ("a1", "a2", "b1", "b2"):
        write_run(tmp_path / name, loss=[2, math.nan if name.endswith("1") else 1])
    text = checked("groups", tmp_path, "--pattern", "[ab]", "--metric", "best:loss").stdout
    assert text.count("1 of 2 went NaN or infinite") == 2
    assert "No group is the best" in text
