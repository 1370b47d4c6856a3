"""Feeds mutated records to a build of the scanner. It runs under the sanitizers' runtime."""

import random
import struct
import sys
from importlib import machinery, util

from mindinsight.formats.records import frame


def load(path):
    loader = machinery.ExtensionFileLoader("_scan", path)
    return util.module_from_spec(util.spec_from_loader("_scan", loader))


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


def main():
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
