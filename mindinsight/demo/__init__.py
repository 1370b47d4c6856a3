"""The demo: real MindSpore trainings on generated pictures."""
