"""Writing PNG with one fixed filter and run-length coding, because it happens inside a training.

Pillow tries every filter on every row, which takes three times as long.
"""

from __future__ import annotations

import struct
import zlib

import numpy as np
from numpy.typing import NDArray

_COLOUR_TYPES = {1: 0, 3: 2, 4: 6}
_DIFFERENCE_FROM_ABOVE = 2


def encode_png(pixels: NDArray[np.uint8]) -> bytes:
    """Encode (height, width, channels) with 1, 3 or 4 channels."""
    height, width, channels = pixels.shape
    lines = pixels.reshape(height, -1)
    filtered = np.empty((height, 1 + lines.shape[1]), np.uint8)
    filtered[:, 0], filtered[0, 1:] = _DIFFERENCE_FROM_ABOVE, lines[0]
    np.subtract(lines[1:], lines[:-1], out=filtered[1:, 1:])
    compressor = zlib.compressobj(1, strategy=zlib.Z_RLE)
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, _COLOUR_TYPES[channels], 0, 0, 0),
        b"IDAT" + compressor.compress(filtered.data) + compressor.flush(),
        b"IEND",
    )
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
