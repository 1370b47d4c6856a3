"""The Python front. The package's `__init__` exports its names."""
