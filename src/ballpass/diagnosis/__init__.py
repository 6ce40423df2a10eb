"""Data quality, speed, evidence, verdict and severity."""
