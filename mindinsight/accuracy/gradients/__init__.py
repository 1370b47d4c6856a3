"""Gradients: each parameter over the steps, what is odd about it, and how two runs agree."""
