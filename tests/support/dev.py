"""`make dev`: the four services as separate processes on Postgres, Neo4j and MinIO, until interrupted."""

import signal
import sys
import time

from bezial_server.runtime.settings import DEFAULT_PORTS
from tests.support.deployment import INNER_SERVICES, deployed
from tests.support.process import is_free
from tests.support.tools import MissingTool

PORTS = {name: DEFAULT_PORTS[name] for name in INNER_SERVICES} | {"gateway0": DEFAULT_PORTS["gateway"]}


def describe(deployment):
    processes = "\n".join(f"  {name:9}{each.address}" for name, each in deployment.processes.items())
    return f"""{processes}

The logs are in {deployment.folder}. In another terminal:

  export BEZIAL_DATA_DIR={deployment.data_dir}
  uv run bezial --as ana create-space team
  uv run bezial --as ana add team "Standup is at 09:30."
  uv run bezial --as ana recall team standup

Ctrl-C stops everything and deletes the data."""


def run():
    if taken := [str(port) for port in PORTS.values() if not is_free(port)]:
        sys.exit(f"Something already listens on port {', '.join(taken)}. Stop it first.")
    print("Starting Postgres, MinIO, Neo4j and the four services...", flush=True)
    with deployed("production", ports=PORTS) as deployment:
        print(describe(deployment), flush=True)
        while all(process.running for process in deployment.processes.values()):
            time.sleep(1)
        sys.exit(f"A service has exited.\n{deployment.logs()}")


def main():
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        run()
    except MissingTool as missing:
        sys.exit(str(missing))
    except KeyboardInterrupt:
        print("Stopped.")


if __name__ == "__main__":
    main()
