name: ci

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    strategy:
      fail-fast: false
      matrix:
        steps: [lint tests benchmarks oldest, newest, clang, asan, tsan, arm]
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # The Arm step takes its Python from Debian. The sanitizers need setarch, which the container's
    # default filter of system calls refuses.
    container:
      image: python:3.11-bookworm
      options: --security-opt seccomp=unconfined
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - if: matrix.steps == 'newest'
        uses: mamba-org/setup-micromamba@v3
      - run: .ci/run ${{ matrix.steps }}
        env:
          TORCH_INDEX: https://download.pytorch.org/whl/cpu
