"""File formats: bytes in, typed values and diagnostics out."""
