"""What the counts of a capture say."""
