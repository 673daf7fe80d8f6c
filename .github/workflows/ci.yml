name: CI

on:
  schedule:
    - cron: "17 3 * * 2" # Tuesdays
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: Budgets, contracts and generated files
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # diff needs the base of the pull request
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go run ./tools/sfpugen check
      - name: Summarise the change for reviewers
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: go run ./tools/sfpugen diff "$BASE" >> "$GITHUB_STEP_SUMMARY"

  test:
    name: Tests, with Tenstorrent's compiler
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
        env:
          SFPUGEN_THOROUGH: ${{ github.event_name == 'schedule' && 1 || 0 }}
