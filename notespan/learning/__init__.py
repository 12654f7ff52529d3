"""Learning from gold: training a local model."""
