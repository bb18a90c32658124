name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the release tests clone the checkout
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Let bubblewrap make user namespaces on this runner
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  # Neither of these jobs has been run yet.
  other:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: macos, runner: macos-14 }
          - { name: windows, runner: windows-2022 }
    defaults:
      run:
        shell: bash
    env:
      CGO_ENABLED: "0"
      SPILLWAY_LOCAL_ENABLED: "false"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: go vet ./...
      - run: go test ./...
      - name: Install, and run the registered lines (on macOS, the exit trap in bash 3.2 too)
        run: |
          go install ./cmd/...
          cd "$(mktemp -d)"
          spillway-hook install
          SHELL=/bin/bash spillway-hook doctor
          spillway-hook uninstall
