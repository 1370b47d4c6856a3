"""Runs that share a folder, each with some of its event files."""

from mindinsight.formats.event_names import parse_name
from mindinsight.store.discovery import describe_files
from mindinsight.store.run import Run


def set_trainings(store, trainings):
    """Make these a store's runs. `trainings` has the paths of each one's files, by run name."""
    runs = {}
    for name, paths in trainings.items():
        run = Run(name, paths[0].parent, store.cache, lambda _: None)
        names = [(path.name, parse_name(path.name)) for path in paths]
        run.listing = describe_files(str(run.path), names, [])
        run.update()
        runs[name] = run
    store.runs = runs
    store.revision += 1
    return store
