"""Bezial against its baselines, in one run. docs/performance.md gives the method."""
