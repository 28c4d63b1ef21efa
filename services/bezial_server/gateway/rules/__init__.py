"""What the gateway decides, as plain functions and values. Nothing here calls a service."""
