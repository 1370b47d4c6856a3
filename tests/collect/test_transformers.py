"""Real trainings with the `Trainer` of Transformers. Expected values are from its own history."""

import json

import pytest
import torch
from transformers import (
    BertConfig,
    BertForSequenceClassification,
    Trainer,
    TrainerCallback,
    TrainingArguments,
)

import mindinsight as mi
from mindinsight.accuracy import GradientMonitor, difference

pytestmark = pytest.mark.usefixtures("workspace")

SAMPLES = [{"input_ids": torch.arange(n, n + 6) % 20, "labels": n % 2} for n in range(16)]


def model():
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "max_position_embeddings": 8}
    config = BertConfig(vocab_size=20, num_hidden_layers=1, num_attention_heads=2, **sizes)
    return BertForSequenceClassification(config)


def trainer(folder, *callbacks, make=None, metrics=None, **options):
    arguments = TrainingArguments(
        str(folder / "output"),
        **{"max_steps": 6, "logging_steps": 2, "save_strategy": "no", **options},
        per_device_train_batch_size=4,
        learning_rate=0.01,
        use_cpu=True,
        disable_tqdm=True,
    )
    return Trainer(
        None if make else model(),
        arguments,
        model_init=make,
        train_dataset=SAMPLES,
        eval_dataset=SAMPLES,
        compute_metrics=metrics,
        callbacks=list(callbacks),
    )


def logged(training, key):
    return {entry["step"]: entry[key] for entry in training.state.log_history if key in entry}


def points(run, tag):
    found = run.scalars(tag)
    return dict(zip(found.step.tolist(), found.value.tolist()))


def test_a_training_with_evaluations_and_a_prediction(tmp_path, monkeypatch):
    monkeypatch.setenv("TENSORBOARD_LOGGING_DIR", str(tmp_path / "runs" / "theirs"))
    collector = mi.TransformersCollector(tmp_path / "runs" / "a", histogram_regular="classifier.w")
    options = {"eval_strategy": "steps", "eval_steps": 3, "hub_token": "a-secret"}
    training = trainer(tmp_path, collector, report_to="tensorboard", **options)
    training.train()
    predicted = training.predict(SAMPLES).metrics

    runs = mi.open(tmp_path / "runs").runs
    run = runs["a"]
    assert list(logged(training, "loss")) == [2, 4, 6]
    for key in ("loss", "grad_norm", "learning_rate", "train_loss"):
        assert points(run, f"train/{key}") == pytest.approx(logged(training, key))
    assert points(run, "eval/loss") == pytest.approx(logged(training, "eval_loss"))
    assert points(run, "test/loss") == pytest.approx({6: predicted["test_loss"]})
    assert [tag for tag in run.tags() if not tag.startswith("test/")] == runs["theirs"].tags()
    assert [entry.step for entry in run.histograms("classifier.weight/auto")] == [2, 4, 6]
    settings = run.hyperparameters
    assert (settings["learning_rate"], settings["model.hidden_size"]) == (0.01, 8)
    assert "a-secret" not in json.dumps(settings)
    assert run.graph().parameters == training.model.num_parameters()
    assert run.diagnostics == []


def test_it_changes_no_number_and_resumes(tmp_path):
    options = {"gradient_checkpointing": True, "gradient_accumulation_steps": 2}
    (plain := trainer(tmp_path, **options)).train()
    options |= {"save_strategy": "steps", "save_steps": 4}
    for checkpoint in (None, str(tmp_path / "output" / "checkpoint-4")):
        training = trainer(tmp_path, mi.TransformersCollector(tmp_path / "a"), **options)
        training.train(resume_from_checkpoint=checkpoint)
        run = mi.open(tmp_path / "a").runs["."]
        assert points(run, "train/loss") == pytest.approx(logged(plain, "loss"))
    assert run.scalars("train/loss", superseded=True).step.tolist() == [2, 4, 6, 6]


def test_metrics_that_are_no_numbers(tmp_path):
    odd = {"verdict": "fine", "by_class": [0.5, 0.25]}
    collector = mi.TransformersCollector(tmp_path / "a")
    result = trainer(tmp_path, collector, metrics=lambda _: dict(odd)).evaluate()
    run = mi.open(tmp_path / "a").runs["."]
    assert points(run, "eval/loss") == pytest.approx({0: result["eval_loss"]})
    assert [entry.value for entry in run.texts("eval/verdict")] == ["fine"]
    assert ["'eval/by_class' cannot be" in one.message for one in run.diagnostics] == [True]


def test_each_trial_of_a_search_is_a_run(tmp_path):
    search = trainer(tmp_path, mi.TransformersCollector(tmp_path / "runs"), make=model, max_steps=2)
    rates = [0.1, 0.2]
    search.hyperparameter_search(
        lambda trial: {"learning_rate": rates[trial.number]}, n_trials=2, backend="optuna"
    )
    runs = mi.open(tmp_path / "runs").runs
    found = {name: run.hyperparameters["learning_rate"] for name, run in runs.items()}
    assert found == {"trial-1": 0.1, "trial-2": 0.2}


def test_a_monitor_takes_the_trainers_wrapped_optimizer(tmp_path):
    class Monitoring(TrainerCallback):
        def on_train_begin(self, *_, model, optimizer, **__):
            self.monitor = GradientMonitor(model, optimizer, tmp_path / "a", every=2)

        def on_train_end(self, *_, **__):
            self.monitor.close()

    (training := trainer(tmp_path, Monitoring(), max_grad_norm=1e9)).train()
    norms = points(mi.open(tmp_path / "a").runs["."], "grad_total_norm")
    del norms[1]
    assert norms == pytest.approx(logged(training, "grad_norm"), rel=1e-4)


def test_a_nan_that_the_trainer_logs_as_zero_is_seen(tmp_path):
    class Spoiling(TrainerCallback):
        def on_step_end(self, args, state, control, model, **_):
            if state.global_step == 8:
                model.classifier.weight.data[0, 0] = torch.nan

    for name, more in (("sound", []), ("spoilt", [Spoiling()])):
        collector = mi.TransformersCollector(tmp_path / "runs" / name, collect_graph=False)
        trainer(tmp_path, collector, *more, max_steps=16, logging_steps=1).train()
    errors = [one for one in mi.diagnose(tmp_path / "runs").findings if one.severity == "error"]
    assert [(one.run, one.rule, one.step) for one in errors] == [("spoilt", "zero-loss", 9)]
    assert difference(tmp_path / "runs/spoilt", tmp_path / "runs/sound").curves[0].ends_worse


def test_one_collector_for_a_resume_and_another_training(tmp_path):
    collector = mi.TransformersCollector(tmp_path / "runs", collect_graph=False)
    first = trainer(tmp_path, collector, max_steps=8, save_strategy="steps", save_steps=4)
    first.train()
    first.train(resume_from_checkpoint=str(tmp_path / "output" / "checkpoint-4"))
    trainer(tmp_path, collector).train()
    latest, earlier = (
        run.scalars("train/loss") for run in mi.open(tmp_path / "runs").runs.values()
    )
    assert (earlier.step.tolist(), latest.step.tolist()) == ([2, 4, 6, 8], [2, 4, 6])
