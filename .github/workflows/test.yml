name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      # `./dev` reinstalls each component of a restored toolchain whose pins have changed.
      - uses: actions/cache@v5
        with:
          path: .toolchain
          key: toolchain-${{ hashFiles('tools/pins/*.txt', 'tools/toolchain.py') }}
          restore-keys: toolchain-
      - run: ./dev test
      - run: ./dev conformance --check
        if: ${{ !cancelled() }}
      - run: ./dev lint
        if: ${{ !cancelled() }}
