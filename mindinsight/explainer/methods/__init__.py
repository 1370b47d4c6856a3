"""The methods that say which pixels speak for a class."""
