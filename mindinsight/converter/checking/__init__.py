"""Running a model and its script on the same inputs."""
