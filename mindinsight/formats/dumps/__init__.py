"""Dumps of tensors: our own, MindSpore's and msprobe's."""
