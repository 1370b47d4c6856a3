"""What runs inside a training: recording values and writing them to event files."""
