"""Real trainings with Lightning. Expected values are its CSV logger's, and the module's own."""

import csv
import sys

import lightning
import pytest
import torch
from lightning.pytorch.loggers import CSVLogger

import mindinsight as mi
from tests.support.processes import checked

pytestmark = [
    pytest.mark.usefixtures("workspace"),
    pytest.mark.filterwarnings("ignore::lightning.fabric.utilities.warnings.PossibleUserWarning"),
]


class Regression(lightning.LightningModule):
    def __init__(self, rate=0.1, fails_at=None):
        super().__init__()
        self.save_hyperparameters()
        torch.manual_seed(0)
        self.net = torch.nn.Sequential(
            torch.nn.Linear(4, 8), torch.nn.Dropout(0.2), torch.nn.Linear(8, 1)
        )
        self.losses, self.batch_losses = {}, []

    def loss(self, batch):
        return (self.net(batch)[:, 0] - batch.sum(1)).square().mean()

    def training_step(self, batch):
        if self.global_step == self.hparams.fails_at:
            raise ArithmeticError("the module's own")
        self.log("train/loss", loss := self.loss(batch))
        self.losses[self.global_step] = loss.item()
        self.batch_losses.append(loss.item())
        return loss

    def validation_step(self, batch):
        self.log("val/loss", self.loss(batch))

    def test_step(self, batch):
        self.log("test/loss", self.loss(batch))

    def configure_optimizers(self):
        optimizer = torch.optim.SGD(self.parameters(), self.hparams.rate)
        schedule = torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.5)
        return [optimizer], [{"scheduler": schedule, "interval": "step"}]


def loader():
    rows = torch.randn(48, 4, generator=torch.Generator().manual_seed(1))
    return torch.utils.data.DataLoader(rows, batch_size=8)


def trainer(folder, *callbacks, **options):
    options = {"max_epochs": 2, "log_every_n_steps": 3, "logger": False, **options}
    quiet = {"enable_progress_bar": False, "enable_model_summary": False, "accelerator": "cpu"}
    return lightning.Trainer(default_root_dir=folder, callbacks=list(callbacks), **quiet, **options)


def points(run, tag):
    found = run.scalars(tag)
    return dict(zip(found.step.tolist(), found.value.tolist()))


def test_a_training_and_its_test(tmp_path):
    module, logger = Regression(), CSVLogger(tmp_path / "csv")
    collector = mi.LightningCollector(tmp_path / "a", histogram_regular=r"net\.0\.w")
    fitting = trainer(tmp_path, collector, logger=logger)
    fitting.fit(module, loader(), loader())
    fitting.test(module, loader(), verbose=False)

    run = mi.open(tmp_path / "a").runs["."]
    with open(logger.experiment.metrics_file_path) as file:
        rows = list(csv.DictReader(file))
    for tag, count in (("train/loss", 4), ("val/loss", 2), ("test/loss", 1)):
        assert (
            len(wanted := {int(row["step"]): float(row[tag]) for row in rows if row[tag]}) == count
        )
        assert points(run, tag) == pytest.approx(wanted)
    steps = [0, 2, 5, 8, 11]
    assert points(run, "loss/auto") == {step: module.losses[step] for step in steps}
    assert points(run, "learning_rate/auto") == pytest.approx({s: 0.1 / 2**s for s in steps})
    assert run.tags("histogram") == ["net.0.weight/auto"]
    *_, last = run.histograms("net.0.weight/auto")
    assert last.value.statistics.max == module.net[0].weight.max().item()
    assert run.hyperparameters == {"rate": 0.1, "fails_at": None}
    assert run.graph().parameters == 49  # Found although the module has no `forward`.
    assert run.diagnostics == []
    assert fitting.loggers == [logger]


def test_it_changes_neither_the_training_nor_its_folders(tmp_path):
    losses = []
    for name, callbacks in (("plain", []), ("recorded", [mi.LightningCollector(tmp_path / "a")])):
        trainer(tmp_path / name, *callbacks).fit(module := Regression(), loader())
        losses.append(module.losses)
        assert [path.name for path in (tmp_path / name).iterdir()] == ["checkpoints"]
    assert losses[0] == losses[1]
    assert list(points(mi.open(tmp_path).runs["a"], "train/loss")) == [2, 5, 8, 11]


def test_accumulation_and_resuming(tmp_path):
    module, options = Regression(), {"accumulate_grad_batches": 2, "log_every_n_steps": 1}
    first = trainer(tmp_path, mi.LightningCollector(tmp_path / "a"), max_epochs=1, **options)
    first.fit(module, loader())
    trainer(tmp_path, mi.LightningCollector(tmp_path / "a"), **options).fit(
        module, loader(), ckpt_path=first.checkpoint_callback.best_model_path
    )
    assert list(module.losses) == [0, 1, 2, 3, 4, 5]
    means = torch.tensor(module.batch_losses).reshape(6, 2).mean(1).tolist()
    recorded = points(mi.open(tmp_path).runs["a"], "loss/auto")
    assert recorded == pytest.approx(dict(enumerate(means)))


def test_the_modules_own_records_and_its_failure(tmp_path):
    class Talking(Regression):
        def on_train_start(self):
            self.logger.experiment.add_text("note", "begun", 0)

    failing = trainer(tmp_path, mi.LightningCollector(tmp_path / "a", histogram_regular="none"))
    with pytest.raises(ArithmeticError):
        failing.fit(Talking(fails_at=4), loader())
    run = mi.open(tmp_path).runs["a"]
    assert list(points(run, "loss/auto")) == [0, 2]
    assert [entry.value for entry in run.texts("note")] == ["begun"]
    assert "no parameter's name matches 'none'" in run.diagnostics[0].message
    assert failing.loggers == []


def test_a_folder_that_cannot_be_written_ends_nothing(tmp_path, caplog):
    (tmp_path / "file").touch()
    trainer(tmp_path, mi.LightningCollector(tmp_path / "file" / "a")).fit(
        module := Regression(), loader()
    )
    assert len(module.losses) == 12
    assert "MindInsight cannot record into" in caplog.text


JOB = """
import sys, torch, pytorch_lightning as pl, mindinsight as mi

class Ranked(pl.LightningModule):
    def __init__(self):
        super().__init__()
        self.net = torch.nn.Linear(1, 1)

    def training_step(self, batch):
        self.log("rank", float(self.global_rank))
        self.logger.experiment.add_scalar("own", self.global_rank, self.global_step)
        return self.net(batch).sum()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 0.1)

if __name__ == "__main__":
    pl.Trainer(
        accelerator="cpu", devices=2, strategy="ddp_spawn", max_epochs=1, log_every_n_steps=1,
        logger=False, callbacks=[mi.LightningCollector("runs/a")],
    ).fit(Ranked(), torch.utils.data.DataLoader(torch.ones(6, 1)))
"""


@pytest.mark.acceptance
def test_a_job_of_two_processes_with_the_older_package(tmp_path):
    (tmp_path / "job.py").write_text(JOB)
    checked("job.py", command=[sys.executable], cwd=tmp_path)
    run = mi.open(tmp_path / "runs").runs["a"]
    for tag in ("rank", "own"):
        assert run.scalars(tag, superseded=True).value.tolist() == [0, 0, 0]
    assert run.diagnostics == []
