"""Shortens Khronos' grammar of SPIR-V to what the package reads. Pass spirv.core.grammar.json."""

import json
import sys
from pathlib import Path

TARGET = Path(__file__).resolve().parents[1] / "mindinsight/formats/spirv/grammar.json"


def kinds(operands):
    return " ".join(one["kind"] + one.get("quantifier", "") for one in operands)


def shortened(grammar):
    return {
        "source": "SPIRV-Headers. Copyright 2014-2024 The Khronos Group Inc. MIT License.",
        "instructions": {
            one["opcode"]: f"{one['opname'][2:]} {kinds(one.get('operands', []))}".strip()
            for one in grammar["instructions"]
        },
        **{
            category: {
                kind["kind"]: {
                    int(
                        str(one["value"]), 0
                    ): f"{one['enumerant']} {kinds(one.get('parameters', []))}".strip()
                    for one in kind["enumerants"]
                }
                for kind in grammar["operand_kinds"]
                if kind["category"] == category
            }
            for category in ("ValueEnum", "BitEnum")
        },
    }


if __name__ == "__main__":
    TARGET.write_text(json.dumps(shortened(json.loads(Path(sys.argv[1]).read_text())), indent=0))
