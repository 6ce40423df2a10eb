"""Impact extraction: one file per method, behind one signature and one result type."""
