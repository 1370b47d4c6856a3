"""atheris mutates the files of a reader's samples: `python -m … READER_FOLDER FINDS SECONDS`.

A reader may give a result or one of our errors. Each other kind of failure is saved once in FINDS,
with its input. libFuzzer itself ends the process at a hang, or when memory runs over.
"""

import logging
import os
import shutil
import sys
import tempfile
import traceback
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["mindinsight"], enable_loader_override=False):
    from mindinsight import MindInsightError, open_graph, open_profiles  # noqa: F401
    from tests.support.readers import READERS

_LIMITS = ("-timeout=60", "-rss_limit_mb=3000", "-max_len=65536", "-seed=1")


def attempt(samples, file, content, finds):
    """Reads the file's sample, in a new place so that no cache knows it."""
    sample, *inner = file.relative_to(samples).parts
    with tempfile.TemporaryDirectory(dir=finds.parent) as scratch:
        os.environ["MINDINSIGHT_WORKSPACE"] = f"{scratch}/workspace"
        folder = shutil.copytree(samples / sample, Path(scratch, sample))
        folder.joinpath(*inner).write_bytes(content)
        try:
            READERS[samples.name](folder)
        except MindInsightError:
            pass
        except Exception as error:  # noqa: BLE001 - these are what is looked for
            place = traceback.extract_tb(error.__traceback__)[-1]
            find = finds / f"{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
            if not find.exists():
                shutil.copytree(folder, find / sample)
                (find / "traceback").write_text(traceback.format_exc())


def main():
    samples, finds = Path(sys.argv[1]), Path(sys.argv[2])
    files = sorted(path for path in samples.rglob("*") if path.is_file())
    (corpus := finds.with_name("corpus")).mkdir()
    for number, file in enumerate(files):  # An input's first byte says which file it stands for.
        (corpus / str(number)).write_bytes(bytes([number]) + file.read_bytes())
    logging.disable()

    @atheris.instrument_func
    def one(data):
        if data:
            attempt(samples, files[data[0] % len(files)], data[1:], finds)

    options = (f"-max_total_time={sys.argv[3]}", f"-artifact_prefix={finds}/", *_LIMITS)
    atheris.Setup([sys.argv[0], str(corpus), *options], one)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
