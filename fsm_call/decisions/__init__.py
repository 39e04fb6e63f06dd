"""From scores to calibrated probabilities and a status. It runs no model."""
