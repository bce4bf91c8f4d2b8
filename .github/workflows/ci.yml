name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      # The checks take their tools from Debian, and the oracles need its Python 3.11.
      image: debian:bookworm
      # For the namespaces of the minimal Debian, and the sanitizers' address layout.
      options: --privileged
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git python3
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # A test builds the examples of the first release.
      - run: git config --global --add safe.directory '*'
      - run: .ci/run

  wheels:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install cibuildwheel==4.4.0
      - run: python -m cibuildwheel --output-dir dist
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-${{ matrix.runner }}
          path: dist/*.whl
