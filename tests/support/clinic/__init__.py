"""Real small trainings, healthy or with a planted fault, by which the doctor is scored."""
