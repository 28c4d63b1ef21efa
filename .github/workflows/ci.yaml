name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Run every test and check
        # As root, since it installs Debian packages. sudo would otherwise drop micromamba from the PATH.
        run: sudo env "PATH=$PATH" BEZIAL_TEST_NATIVE=1 .ci/run
