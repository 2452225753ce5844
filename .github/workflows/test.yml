name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # One job, so that tox can compare the marks of the three Pythons.
  tox:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    env:
      # PyPI's Linux torch brings several GB of CUDA, and three of those would fill the runner's disk.
      PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: |
            3.11
            3.12
            3.13
          cache: pip
      - run: pip install tox
      - run: tox --skip-missing-interpreters false
