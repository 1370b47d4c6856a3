"""The version of this package."""

VERSION = "3.2.0"
