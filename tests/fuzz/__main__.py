"""Fuzzes the reading of Markdown and the handling of queries, guided by coverage."""

import argparse
import sys
import tempfile

import atheris

with atheris.instrument_imports(include=["bezial_server", "markdown_it"]):
    from tests.fuzz import documents, queries


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    parser.add_argument("--seconds", type=int, default=600)
    seconds = parser.parse_args().seconds
    flags = [f"-max_total_time={seconds}", "-timeout=10", f"-artifact_prefix={tempfile.gettempdir()}/"]
    with queries.checking() as check_query:
        targets = (documents.check, documents.FRAGMENTS), (check_query, queries.FRAGMENTS)

        def check_bytes(data):
            """ASCII stands for itself and every other byte for a fragment, so that mutations reach far."""
            check, fragments = targets[len(data) % len(targets)]
            check("".join(chr(byte) if byte < 128 else fragments[byte % len(fragments)] for byte in data))
            check(data.decode(errors="replace"))

        atheris.Setup([sys.argv[0], "-len_control=10", *flags], check_bytes)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
