"""The fault harness: clients, faults, a record of every call, and one checker for each guarantee."""
