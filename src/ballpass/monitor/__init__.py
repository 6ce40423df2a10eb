"""Many recordings: plant file, execution, history and trend."""
