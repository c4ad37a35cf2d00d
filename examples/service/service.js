// Keeps a cluster in step with tenants.json. usage: node service.js [--once]
const { readFile } = require("node:fs/promises");
const path = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const { LocalWorkspace } = require("@pulumi/pulumi/automation");
const { guardedUp, PolicyBlockedError } = require("pulumi-holdfast/automation");
const { programFor } = require("./program");

const PAUSE_MS = 60_000;

/** Resolves to whether the deployment succeeded. */
async function reconcile(stack, signal) {
  try {
    // Read once, outside the program, so that the preview and the update see the same tenants.
    const tenants = JSON.parse(await readFile(path.join(__dirname, "tenants.json"), "utf8"));
    const { summary } = await guardedUp(stack, {
      program: programFor(tenants),
      signal,
      timeoutMs: 15 * 60_000,
      recover: true,
    });
    console.log(`Deployed: ${JSON.stringify(summary.resourceChanges)}`);
    return true;
  } catch (error) {
    // A block lasts until someone mends the input or grants a waiver, so this is the place to call a person.
    console.error(`${error instanceof PolicyBlockedError ? "Needs a decision" : "Failed"}: ${error.message}`);
    return false;
  }
}

async function main() {
  const shutdown = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"])
    process.on(name, () => shutdown.abort(new Error(`The service received ${name}.`)));
  const { signal } = shutdown;
  const stack = await LocalWorkspace.createOrSelectStack({ stackName: process.env.STACK ?? "dev", workDir: __dirname });

  if (process.argv.includes("--once")) return (await reconcile(stack, signal)) ? 0 : 1;
  while (!signal.aborted) {
    await reconcile(stack, signal);
    await sleep(PAUSE_MS, undefined, { signal }).catch(() => {});
  }
  return 0;
}

main().then((code) => (process.exitCode = code));
