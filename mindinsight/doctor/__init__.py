"""The doctor: what is wrong with a training, from all that it recorded."""
