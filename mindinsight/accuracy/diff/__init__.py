"""What differs between two trainings, as far as can be told without a dump."""
