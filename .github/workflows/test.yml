name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # One job, so that tox can compare the marks that each Python gives.
  tox:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    env:
      # PyPI's Linux torch brings several GB of CUDA, and an environment for each Python would fill the disk.
      PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
      UV_TORCH_BACKEND: cpu
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: |
            3.13
            3.14
            3.15
          cache: pip
      - run: pip install tox
      - run: tox
      - run: sh scripts/try-install python3.15 wheel
