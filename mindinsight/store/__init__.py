"""Finds runs, indexes their files, follows them as they grow, and reads series back."""
