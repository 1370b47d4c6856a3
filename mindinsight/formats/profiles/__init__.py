"""Profilers' files. Every reader fills one `Recording`."""
