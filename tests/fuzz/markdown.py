"""Fuzzes sections, statements, extraction and front matter, guided by coverage.

make fuzz ARGS="--seconds 600"
"""

import argparse
import sys
import tempfile

import atheris

with atheris.instrument_imports(include=["bezial_server", "markdown_it"]):
    from tests.fuzz.properties import FRAGMENTS, check


def check_bytes(data):
    """ASCII stands for itself and every other byte for a piece of Markdown, so that mutations reach far."""
    check("".join(chr(byte) if byte < 128 else FRAGMENTS[byte % len(FRAGMENTS)] for byte in data))
    check(data.decode(errors="replace"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60)
    seconds = parser.parse_args().seconds
    flags = [f"-max_total_time={seconds}", "-timeout=10", f"-artifact_prefix={tempfile.gettempdir()}/"]
    atheris.Setup([sys.argv[0], "-len_control=10", *flags], check_bytes)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
