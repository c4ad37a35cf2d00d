# Copy to .github/workflows/. Name the repository that you get Holdfast from, set the stack, and add your cluster's credentials.
name: Check

# A preview runs the pull request's code, so never use pull_request_target.
on: pull_request

permissions:
  contents: read
  pull-requests: write

# An older run must not write the comment last.
concurrency:
  group: check-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # With no command, this only installs the CLI.
      - uses: pulumi/actions@v7
      - run: pulumi install
      - uses: OWNER/holdfast@main
        with:
          stack: production
        env:
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
