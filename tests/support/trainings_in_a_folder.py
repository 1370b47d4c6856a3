"""Runs that share a folder, each with some of its event files."""

from mindinsight.formats.event_names import parse_name
from mindinsight.store.discovery import describe_files
from mindinsight.store.folder import Folder


def set_trainings(store, trainings):
    """Make these a store's runs. `trainings` has the paths of each one's files, by run name."""
    runs = {}
    for name, paths in trainings.items():
        path, names = paths[0].parent, [(path.name, parse_name(path.name)) for path in paths]
        folder = Folder(name, path, describe_files(str(path), names, []), store.cache)
        folder.update()
        [runs[name]] = folder.runs
    store.runs = runs
    store.revision += 1
    return store
