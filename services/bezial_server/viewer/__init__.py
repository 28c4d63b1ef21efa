"""The web viewer's server: its built pages, and a JSON bridge to the public API."""
