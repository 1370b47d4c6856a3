"""`mindoptimizer`: running a command again and again to find its best hyper-parameters."""
