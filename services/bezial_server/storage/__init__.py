"""Immutable versions of objects, on a filesystem or in an S3 bucket."""
