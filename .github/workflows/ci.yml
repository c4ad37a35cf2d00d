name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  all:
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: "Lint, unit and end-to-end tests", command: .ci/run }
          - { name: Extended tests, command: npm test -- extended }
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm

      - id: tools
        uses: actions/cache/restore@v4
        with:
          path: ~/.cache/holdfast/tools
          key: tools-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('scripts/tools/**') }}
      # The official releases, with the real Node language host. Only the provider is built.
      - if: steps.tools.outputs.cache-hit != 'true'
        run: node scripts/tools
      # Saved before the tests, so that a failing test does not cost the next run the build.
      - if: steps.tools.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ~/.cache/holdfast/tools
          key: ${{ steps.tools.outputs.cache-primary-key }}

      - run: ${{ matrix.command }}

  unit:
    name: Unit tests (${{ matrix.os }}, Node ${{ matrix.node }})
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: macos-latest, node: 20 }
          - { os: windows-latest, node: 20 }
          - { os: ubuntu-latest, node: 24 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: npm run test:unit
