"""Feeds mutated input to a build of a scanner. It runs under the sanitizers' runtime."""

import contextlib
import random
import struct
import sys
from importlib import machinery, util
from pathlib import Path

from mindinsight.formats.records import frame


def load(path):
    loader = machinery.ExtensionFileLoader(Path(path).stem, path)
    return util.module_from_spec(util.spec_from_loader(loader.name, loader))


def nested(key, content):
    return bytes([key, len(content)]) + content


def payload(chance):
    number = struct.pack("<f", chance.random())
    tensor = b"\x42\x0a\x08\x01\x12\x00\x22\x04" + number + b"\x4a\x0b\x0a\x09\x0a\x07scalars"
    tags = [chance.randbytes(chance.randrange(4)) for _ in range(chance.randrange(1, 4))]
    content = chance.choice([b"\x15" + number, b"\x1d" + number, tensor])
    summary = b"".join(nested(0x0A, nested(0x0A, tag) + content) for tag in tags)
    step = b"\xff" * chance.randrange(11) + b"\x01"
    return b"\x09" + chance.randbytes(8) + b"\x10" + step + nested(0x2A, summary)


def mutated(data, chance):
    data = bytearray(data)
    while chance.random() < 0.4:
        start = chance.randrange(len(data) + 1)
        replacement = chance.choice([b"", b"\0", b"\x7f", b"\xff" * 5, chance.randbytes(2)])
        data[start : start + chance.choice([0, 1, 1, 2, 999])] = replacement
    return bytes(data)


def fuzz_scan():
    module, chance, rows = load(sys.argv[1]), random.Random(0), 0
    for round_number in range(int(sys.argv[2])):
        scanner = module.Scanner(round_number % 2)
        for _ in range(200):
            # Payloads are mutated before they are framed too, or checksums would stop them all.
            records = [
                frame(mutated(payload(chance), chance)) for _ in range(chance.randrange(1, 4))
            ]
            window = mutated(b"".join(records) * chance.choice([1] * 50 + [2000]), chance)
            start = chance.choice([0, 0, 0, chance.randrange(len(window) + 1)])
            assert (
                start
                <= scanner.scan(window, start, chance.choice([0, 0, 2**32 - 50]))
                <= len(window)
            )
            if chance.random() < 0.02:
                tags, counts, data = scanner.take()
                assert (len(set(tags)), 24 * sum(counts)) == (len(counts), len(data))
                rows += sum(counts)
    print(rows)


TIMES = ['"17.5"', "0", "12", "3.14159", "0.0025", "4611686018427387.904", "1715000000000000.13"]
ODD_VALUES = ["null", "true", "-0", "-3", "1e3", "1" * 19, '""', '"é"', r'"\ud800"', "[]", "{}"]
MEMBERS = {
    "ph": ['"X"', '"s"', '"M"'],
    "name": ['"aten::mm"', r'"a long name, with \"quotes\" and \u00e9"', "5"],
    "pid": ["1", '"GPU"', "1.5"],
    "ts": TIMES,
    "dur": TIMES,
    "id": ["9007199254740993", '"0x1f"'],
    "other": ['{"a": [1, {"b": false}], "ts": 1}'],
}
ARGUMENTS = {
    "correlation": ["7", "-1"],
    "connection_id": ["8"],
    "grid": ["[1, 2,3]", "[[]]"],
    "Call stack": [r'"a;\r\nb"'],
    "External id": ["-1.5E+3"],
}


def json_object(members, chance):
    names = chance.choices(list(members), k=chance.randrange(6))
    values = (chance.choice(ODD_VALUES if chance.random() < 0.03 else members[n]) for n in names)
    space = chance.choice(["", " ", "\n\t "])
    pairs = (f'"{name}"{space}:{space}{value}' for name, value in zip(names, values))
    return f"{{{space}{f'{space},{space}'.join(pairs)}{space}}}"


def trace_text(chance):
    """A short list of events, which is damaged in half of all cases."""
    members = {**MEMBERS, "args": [json_object(ARGUMENTS, chance) for _ in range(2)]}
    events = (json_object(members, chance) for _ in range(chance.randrange(4)))
    text = bytearray(f"[{','.join(events)}]".encode())
    while chance.random() < 0.5:
        start = chance.randrange(len(text) + 1)
        replacement = chance.choices(b'{}[]",:\\ \n.-0e\0\xff', k=chance.randrange(3))
        text[start : start + chance.choice([0, 1, 1, 2, 999])] = replacement
    return bytes(text)


def fuzz_figures():
    """Any bytes of any length, with weights of the right length and of wrong ones."""
    module, chance, count = load(sys.argv[1]), random.Random(0), 0
    for _ in range(int(sys.argv[2])):
        content = chance.randbytes(chance.choice([0, 3, 4092, 4096, chance.randrange(20_000)]))
        module.gaps_of(content, content[chance.randrange(40) :], 1e-38)
        with contextlib.suppress(ValueError):
            module.sums_of(
                content, bytes(chance.choice([4096] * 9 + [100])), chance.getrandbits(64)
            )
            count += len(content)
    print(count)


def fuzz_trace_scan():
    module, chance = load(sys.argv[1]), random.Random(0)
    texts = (trace_text(chance) for _ in range(int(sys.argv[2])))
    print(sum(module.scan(text, (b"grid", b"Call stack")) is not None for text in texts))
