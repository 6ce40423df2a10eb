"""The stages that fit a near-periodic train of like impacts. Times are in samples throughout."""
