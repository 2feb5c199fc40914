# What takes too long for each pull request: the trials, the real frameworks and the fuzzers.
name: Weekly checks

on:
  schedule:
    - cron: "43 3 * * 6"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 300
    strategy:
      fail-fast: false
      matrix:
        task:
          - advice --no-xla
          - across-releases
          - differential
          - generated-jobs
          - reruns
          - real-catalyst
          - real-cuda
          - real-torch
          - real-torch-compile
          - fuzz
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev ${{ matrix.task }}
