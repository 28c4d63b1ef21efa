"""Bezial's four services, and the command line that runs and calls them."""
