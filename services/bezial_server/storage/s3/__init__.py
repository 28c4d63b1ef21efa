"""Objects in an R2 or S3 bucket."""
