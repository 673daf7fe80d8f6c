name: Prove

on:
  schedule:
    - cron: "17 3 * * 1" # Mondays
  workflow_dispatch:

permissions:
  contents: read

jobs:
  prove:
    name: Prove the accuracy bounds on ${{ matrix.arch }}
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        arch: [wormhole_b0, blackhole]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      # No proof is carried over between runs, so a change to the prover or to a reference is tried too.
      - run: go run ./tools/sfpugen prove -arch "$ARCH"
        env:
          ARCH: ${{ matrix.arch }}
