"""The version of this package."""

VERSION = "3.0.0"
