# Copy to .github/workflows/ in a repository whose package.json depends on pulumi-holdfast, with holdfast.json beside Pulumi.yaml.
# Add the credentials of your cluster, and set STACK.
name: Check

# A preview runs the pull request's code, so never use pull_request_target. A fork gets no secrets, and fails this check.
on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: check-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      STACK: production
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      # With no command, this only installs the CLI.
      - uses: pulumi/actions@v7
      - run: npm ci

      - name: Judge the preview
        env:
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
        run: |
          pulumi stack export --stack "$STACK" > "$RUNNER_TEMP/state.json"
          # Holdfast refuses a preview that failed, and says where it did.
          pulumi preview --stack "$STACK" --json --show-sames > "$RUNNER_TEMP/preview.json" || true
          node_modules/.bin/holdfast check "$RUNNER_TEMP/preview.json" --state "$RUNNER_TEMP/state.json" \
            --config holdfast.json --format markdown > "$RUNNER_TEMP/report.md"

      # The report holds names from the pull request, so it travels only as a file.
      - name: Comment
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          report="$RUNNER_TEMP/report.md"
          [ -s "$report" ] || echo "**Holdfast could not judge this change.** The job's log has the cause." > "$report"
          cat "$report" >> "$GITHUB_STEP_SUMMARY"
          # GitHub refuses a comment of more than 65,536 characters.
          if [ "$(wc -c < "$report")" -gt 65000 ]; then
            { head -n 4 "$report"; echo "The job's summary has the whole report."; } > "$RUNNER_TEMP/short.md"
            report="$RUNNER_TEMP/short.md"
          fi
          gh pr comment "$NUMBER" --body-file "$report"
