name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, tests: --no-skip }
          - { os: macos-latest, tests: --no-skip }
          # code-server does not run on Windows, and the tests against Codex script a POSIX shell.
          - { os: windows-latest, tests: test/unit test/editor/host }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - if: runner.os != 'Windows'
        uses: mamba-org/setup-micromamba@v2
      - name: Allow the user namespaces that Codex's sandbox needs
        if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm ci
      - run: npm run check
      - run: npm test -- ${{ matrix.tests }}
      - run: npm run package
      - if: runner.os == 'Linux'
        uses: actions/upload-artifact@v4
        with:
          name: codex-threads
          path: codex-threads.vsix
