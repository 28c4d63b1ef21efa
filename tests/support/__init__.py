"""Real servers and Bezial deployments for the tests, the fault harness and the benchmarks."""

import os

# These processes fork only to start a program, and gRPC's fork handlers are known to crash threaded ones.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
