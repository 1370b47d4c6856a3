"""A model as a list of operators, with all that can be known ahead worked out."""
