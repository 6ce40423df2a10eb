"""One file per command, each with a function of the same name."""
