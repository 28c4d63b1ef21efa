"""Real servers and Bezial deployments for the tests, the fault harness and the benchmarks."""
