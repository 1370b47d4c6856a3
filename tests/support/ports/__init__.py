"""Models that run in both frameworks, with faults and harmless changes to switch on."""
