"""Recall and the views, each worked out from one caller's snapshot."""
