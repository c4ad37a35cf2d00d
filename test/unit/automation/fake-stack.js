// A stand-in for an Automation API Stack. A test scripts each preview and update; like the SDK's, they go through the workspace's command.
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const urn = (name, type = "test:index:Thing") => `urn:pulumi:dev::shop::${type}::${name}`;
const metadata = (op, name) => ({
  metadata: { op, urn: urn(name), [op === "delete" ? "old" : "new"]: { custom: true } },
});

const events = {
  prelude: { preludeEvent: {} },
  summary: { summaryEvent: {} },
  begin: (op, name) => ({ resourcePreEvent: metadata(op, name) }),
  done: (op, name) => [events.begin(op, name), { resOutputsEvent: metadata(op, name) }],
  failed: (op, name) => [events.begin(op, name), { resOpFailedEvent: metadata(op, name) }],
  error: (message, name) => ({
    diagnosticEvent: { severity: "error", message: `<{%reset%}>${message}<{%reset%}>\n`, urn: name && urn(name) },
  }),
  violation: (message, enforcementLevel = "mandatory") => ({
    policyEvent: { message, enforcementLevel, policyName: "a-policy", policyPackName: "a-pack", resourceUrn: urn("a") },
  }),
};

/** An operation that sends these events and fails. */
const failing =
  (...sent) =>
  ({ onEvent }) => {
    for (const event of [events.prelude, ...sent.flat(), events.summary]) onEvent(event);
    throw new Error("code: -2\n stdout: \n stderr: Command failed with exit code 255");
  };

/** `previews` and `updates` are used up in order, and the last one stays. `cli` answers every other command. */
function fakeStack(t, { previews = [() => {}], updates = [() => {}], plan = {}, cli = () => "" } = {}) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "holdfast-automation-"));
  t.after(() => fs.rmSync(folder, { recursive: true, force: true }));
  const calls = [];
  const commands = [];
  const next = (scripts) => (scripts.length > 1 ? scripts.shift() : scripts[0]);
  const run = async (args, cwd, env, onOutput, onError, signal) => {
    if (typeof args === "function") return args(signal);
    commands.push(args[0]);
    return { stdout: await cli(args) };
  };
  const stack = {
    name: "acme/shop/dev",
    workspace: {
      workDir: folder,
      pulumiHome: path.join(folder, "home"),
      envVars: {},
      pulumiCommand: { run },
      projectSettings: async () => ({ name: "shop" }),
    },
    async preview(options) {
      calls.push({ phase: "preview", options });
      await this.workspace.pulumiCommand.run((signal) => next(previews)(options, signal));
      fs.writeFileSync(options.plan, JSON.stringify({ resourcePlans: plan }));
    },
    async up(options) {
      calls.push({
        phase: "update",
        options,
        plan: JSON.parse(fs.readFileSync(path.resolve(folder, options.plan), "utf8")).resourcePlans,
      });
      await this.workspace.pulumiCommand.run((signal) => next(updates)(options, signal));
      return "the result";
    },
  };
  return { stack, calls, commands, folder, records: () => fs.readdirSync(stack.workspace.pulumiHome) };
}

module.exports = { events, failing, fakeStack, urn };
