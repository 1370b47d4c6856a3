"""Moving over from msprobe: its configuration and its calls, on top of our capture."""
