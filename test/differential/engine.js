// Runs the CLI on an inline program. The Automation API cannot be used, since it has no `preview --json`.
const fs = require("node:fs");
const path = require("node:path");
const { promisify } = require("node:util");
const { log: sdkLog } = require("@pulumi/pulumi");
const { LanguageServer } = require("@pulumi/pulumi/automation/server");
const { LanguageRuntimeService } = require("@pulumi/pulumi/proto/language_grpc_pb");
const { lab, must, run } = require("../rig");

const grpc = require(require.resolve("@grpc/grpc-js", { paths: [path.dirname(require.resolve("@pulumi/pulumi"))] }));

// The SDK has one queue of log messages. One for a chart that never registers, in a run that was cut short, would hold up every later run.
sdkLog.info = async () => {};

const ENGINE_ENV = { PULUMI_DEBUG_COMMANDS: "true", PULUMI_SKIP_CHECKPOINTS: "true" };
/** SIGQUIT makes an engine that is stuck say where, in the run's log. */
const LIMIT = { timeout: 240_000, killSignal: "SIGQUIT" };
/** With the default, a few stateless workloads may go with only a notice, and one cell's verdict would depend on the others. */
const POLICY_CONFIG = { "no-guarded-removal": { maxStatelessRemovals: 0 } };

async function openStack(envVars) {
  const it = await lab.project({ program: { runtime: "nodejs" }, envVars });
  const policyConfig = it.write("policy-config.json", POLICY_CONFIG);
  let runs = 0;

  /** Resolves to the CLI's result, with the engine's `events`. An update with no pack `isStuck` if it had to be ended. */
  async function pulumi(args, program) {
    const server = new grpc.Server({ "grpc.max_receive_message_length": -1 });
    server.addService(LanguageRuntimeService, new LanguageServer(program));
    const port = await promisify(server.bindAsync.bind(server))("127.0.0.1:0", grpc.ServerCredentials.createInsecure());
    const log = it.write(`${++runs}.events`, "");
    const started = Date.now();
    try {
      const result = await it.pulumi(
        [...args, `--client=127.0.0.1:${port}`, "--exec-kind=auto.inline", "--parallel=64", `--event-log=${log}`],
        { env: ENGINE_ENV, ...LIMIT },
      );
      it.write(`${runs}.log`, `pulumi ${args.join(" ")} (${Date.now() - started} ms)\n${result.output}`);
      const isStuck = result.code === null || result.stderr.includes("SIGQUIT: quit");
      // Under the pack, Holdfast could be the cause.
      if (isStuck && (args[0] !== "up" || args.includes("--policy-pack")))
        throw new Error(`pulumi ${args[0]} did not end in time:\n${result.output.slice(-3000)}`);
      return {
        ...result,
        isStuck,
        events: fs
          .readFileSync(log, "utf8")
          .split("\n")
          .filter(Boolean)
          .map((line) => JSON.parse(line)),
      };
    } finally {
      server.forceShutdown();
    }
  }

  /** The report of `holdfast check`, or `{ refusal }` if it could not judge. */
  async function check(preview) {
    const args = [
      path.join(lab.pack, "dist/src/cli/main.js"),
      "check",
      "-",
      "--config",
      policyConfig,
      "--format",
      "json",
    ];
    const { code, stdout, stderr } = await run(process.execPath, args, { input: preview });
    return code === 0 || code === 1 ? JSON.parse(stdout) : { refusal: stderr.trim() };
  }

  async function waive(message) {
    for (const [key] of message.matchAll(/holdfast:allow-\S+/g))
      await must(it.pulumi(["config", "set", "--plaintext", key, "2099-01-01 meant"]));
  }

  return { pulumi, check, waive, underPack: ["--policy-pack", lab.pack, "--policy-pack-config", policyConfig] };
}

module.exports = { openStack };
