name: tests

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 1 * *" # monthly, so that the course does not rot
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # Lint, types, stale notebooks and tests, with the pinned versions on the oldest Python.
  linux:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: .ci/run

  desktop:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: macos-latest
            python: "3.13"
            chrome: /Applications/Google Chrome.app/Contents/MacOS
          - os: windows-latest
            python: "3.12"
            chrome: C:\Program Files\Google\Chrome\Application
    name: ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Put the runner's Chrome on PATH for the browser tests
        shell: bash
        env:
          CHROME_FOLDER: ${{ matrix.chrome }}
        run: printf '%s\n' "$CHROME_FOLDER" >> "$GITHUB_PATH"
      - run: python start.py test

  # What a learner who installs the package gets today, rather than the pins.
  newest:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install --no-deps --index-url https://download.pytorch.org/whl/cpu torch
      - run: python -m pip install --editable ".[dev]"
      - run: python -m pip freeze
      - run: python -m pytest --numprocesses=auto
