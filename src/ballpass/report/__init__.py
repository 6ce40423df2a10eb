"""Figures and HTML from finished results."""
