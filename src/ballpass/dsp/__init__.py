"""Signal processing: arrays to arrays, knowing nothing of bearings."""
