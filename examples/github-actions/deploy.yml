# Copy to .github/workflows/ in a repository whose package.json depends on pulumi-holdfast, with holdfast.json beside Pulumi.yaml.
# Add the credentials of your cluster, and set stack-name.
name: Deploy

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

# One deployment at a time, and none cut short.
concurrency:
  group: deploy-${{ github.ref }}
  cancel-in-progress: false

jobs:
  deploy:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - run: npm ci

      - name: Preview
        if: github.event_name == 'pull_request'
        uses: pulumi/actions@v7
        with:
          command: preview
          stack-name: production
          policyPacks: node_modules/pulumi-holdfast
          policyPackConfigs: holdfast.json

      # The action's `up` runs no preview, so Holdfast runs one before the first step.
      - name: Update
        if: github.event_name == 'push'
        uses: pulumi/actions@v7
        with:
          command: up
          stack-name: production
          policyPacks: node_modules/pulumi-holdfast
          policyPackConfigs: holdfast.json
