"""Compiles mindinsight/formats/proto/*.proto into the descriptors that the package loads."""

import sys
from pathlib import Path

from grpc_tools import protoc

FOLDER = Path(__file__).resolve().parents[1] / "mindinsight" / "formats" / "proto"

if __name__ == "__main__":
    sources = sorted(path.name for path in FOLDER.glob("*.proto"))
    output = f"--descriptor_set_out={FOLDER / 'descriptors.bin'}"
    sys.exit(protoc.main(["protoc", f"-I{FOLDER}", output, *sources]))
