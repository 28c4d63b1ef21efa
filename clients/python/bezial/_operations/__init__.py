"""Each call of the API, defined once for both clients."""
