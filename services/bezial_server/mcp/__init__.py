"""The Model Context Protocol server: an ordinary client of the gateway, with tools for agents."""
