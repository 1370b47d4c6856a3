"""How runs were configured, how they ended, and how they compare."""
