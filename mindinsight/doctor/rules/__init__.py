"""The doctor's own rules. Each yields symptoms, and its keyword arguments are its limits."""
