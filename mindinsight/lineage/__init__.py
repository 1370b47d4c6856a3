"""How a run was configured."""
