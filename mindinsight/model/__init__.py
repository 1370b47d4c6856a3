"""The types that all layers share."""
