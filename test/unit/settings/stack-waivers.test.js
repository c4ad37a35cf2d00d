// A script stands in for the CLI.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { CommandLine } = require("../../../dist/src/pulumi/command-line");
const { readWaivers } = require("../../../dist/src/settings/stack-waivers");
const { POSIX_ONLY, folder } = require("../support/documents");

test("a refresh has a configuration file of its own, with a plain waiver and a secret one", POSIX_ONLY, async () => {
  const listed = {
    "holdfast:allow-plain": { value: "2999-01-01 rebuilt", secret: false },
    "holdfast:allow-secret": { secret: true },
    "shop:password": { secret: true },
  };
  const script = `#!/bin/sh
    case "$*" in
      *"config --json --stack=prod --config-file=own.yaml"*) echo '${JSON.stringify(listed)}';;
      *"config get --stack=prod --config-file=own.yaml holdfast:allow-secret"*) echo "2999-01-02 planted";;
      *) exit 1;;
    esac`;
  const cwd = folder({ pulumi: script });
  const command = path.join(cwd, "pulumi");
  fs.chmodSync(command, 0o755);
  const commandLine = new CommandLine(["refresh", "--config-file", "own.yaml"], {});

  const waivers = await readWaivers({ cli: { command, cwd, env: {} }, stackArgument: "prod", commandLine });
  assert.deepEqual(Object.keys(waivers), ["holdfast:allow-plain", "holdfast:allow-secret"]);
  assert.equal(waivers["holdfast:allow-plain"], "2999-01-01 rebuilt");
  assert.match(waivers["holdfast:allow-secret"], /^2999-01-02 (?!.*planted)/);
});
