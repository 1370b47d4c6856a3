"""From choices to the text of a project's files."""

from __future__ import annotations

import jinja2

from mindinsight.wizard.choices import NETWORKS

_SCRIPTS = ("run_standalone_train", "run_distribute_train", "run_eval")


def render(name: str, network: str, loss: str, optimizer: str, dataset: str) -> dict[str, str]:
    """Each file's text, by its path within the project."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("mindinsight.wizard"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(
        name=name,
        module=network,
        network=NETWORKS[network],
        recipe=NETWORKS[network].recipes[dataset],
        loss=loss,
        optimizer=optimizer,
        dataset=dataset,
    )

    def text(template: str, **values: object) -> str:
        return environment.get_template(f"{template}.jinja").render(values)

    files = {path: text(path) for path in ("README.md", "train.py", "eval.py")}
    files[".gitignore"] = text("gitignore")
    for module in ("__init__", "config", "generated", "runs", "runtime"):
        files[f"src/{module}.py"] = text(f"src/{module}.py")
    files["src/dataset.py"] = text(f"datasets/{dataset.lower()}.py")
    files[f"src/{network}.py"] = text(f"networks/{network}.py")
    for script in _SCRIPTS:
        files[f"scripts/{script}.sh"] = text(f"scripts/{script}.sh", gpu=False)
        files[f"scripts/{script}_gpu.sh"] = text(f"scripts/{script}.sh", gpu=True)
    return dict(sorted(files.items()))
