"""Adapters for MindSpore and PyTorch. Importing them imports no framework."""
