"""Reading what a runner wrote."""
