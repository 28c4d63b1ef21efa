"""Bezial as an operator deploys it and looks after it."""
