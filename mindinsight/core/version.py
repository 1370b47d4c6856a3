"""The version of this package."""

VERSION = "3.1.0"
