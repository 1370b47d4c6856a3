"""Masking credentials in configs, command lines, logged text and source code.

`names` judges a value by its name, and `forms` by its looks alone. `assignments` and `commands`
find named values within a text. `masking` and `source` put these together.
"""

from mindinsight.core.secrets.masking import masked, masked_text
from mindinsight.core.secrets.source import masked_line, masked_source

__all__ = ["masked", "masked_line", "masked_source", "masked_text"]
