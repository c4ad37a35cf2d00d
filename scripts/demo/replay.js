// The demo with no Pulumi: it starts the real pack as the engine does, and makes the recorded calls to it.
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const readline = require("node:readline");
const { promisify } = require("node:util");
const { AnalyzerService } = require("@pulumi/pulumi/proto/analyzer_grpc_pb");
const { EnforcementLevel } = require("@pulumi/pulumi/proto/analyzer_pb");
const { root } = require("../setup");
const { Failure, atExit, say } = require("../shell");
const { fromJson, grpc } = require("./messages");
const { readRecording } = require("./recording");
const { STATE_ONLY, programOf } = require("./scenes");

const CALL_MS = 120_000;
const isBlocking = ({ enforcementlevel }) => enforcementlevel === EnforcementLevel.MANDATORY;

/** The pack runs `pulumi stack export` here. With Node under the name of `pulumi`, that runs the script `stack`. */
function projectFolder(state) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "holdfast-"));
  atExit(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  if (process.platform === "win32") fs.copyFileSync(process.execPath, path.join(folder, "pulumi.exe"));
  else fs.symlinkSync(process.execPath, path.join(folder, "pulumi"));
  fs.writeFileSync(path.join(folder, "stack"), `console.log(${JSON.stringify(JSON.stringify(state))});`);
  fs.writeFileSync(path.join(folder, "Pulumi.yaml"), programOf({}));
  return folder;
}

/** Returns the pack's findings. It gets none of this process's environment, so that it can find no login and no cluster. */
async function replayCalls(folder, { env, calls }) {
  const runner = require.resolve("@pulumi/pulumi/cmd/run-policy-pack");
  const pack = spawn(process.execPath, [runner, "no-engine", root], {
    cwd: root,
    env: { ...env, PATH: folder, PULUMI_HOME: folder },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const stop = () => pack.kill("SIGKILL");
  process.on("exit", stop);
  const ended = once(pack, "exit");
  const [port] = await Promise.race([once(readline.createInterface(pack.stdout), "line"), ended.then(() => [])]);
  if (!port) throw new Failure("the pack ended before it took a call.");

  const Client = grpc.makeGenericClientConstructor(AnalyzerService);
  const client = new Client(`127.0.0.1:${port}`, grpc.credentials.createInsecure(), { "grpc.enable_http_proxy": 0 });
  const call = async ({ method, request }) => {
    const message = fromJson(AnalyzerService[method].requestType, request);
    return (await promisify(client[method]).call(client, message, { deadline: Date.now() + CALL_MS })).toObject();
  };
  try {
    const properties = { ...STATE_ONLY, projectDirectory: folder };
    const settings = { enforcementlevel: EnforcementLevel.MANDATORY, properties };
    await call({ method: "configure", request: { policyconfigMap: { "pack-settings": settings } } });
    const findings = [];
    for (const each of calls)
      for (const found of (await call(each)).diagnosticsList)
        findings.push({ ...found, urn: found.urn || each.request.urn });
    return findings;
  } finally {
    client.close();
    stop();
    await ended;
  }
}

/** Lays findings out as the engine does. */
function show(findings) {
  console.log(`Policies:\n    ${findings.some(isBlocking) ? "❌" : "✅"} holdfast`);
  for (const finding of findings) {
    const resource = finding.urn ? `  (${finding.urn.split("::").slice(2).join(": ")})` : "";
    console.log(`        - [${isBlocking(finding) ? "mandatory" : "advisory"}]  ${finding.policyname}${resource}`);
    console.log(finding.message.trimEnd().replace(/^/gm, " ".repeat(10)));
  }
  console.log();
}

function replay(why) {
  const { engine, state, scenes } = readRecording();
  const folder = projectFolder(state);
  return {
    about: [
      `This is a replay, since ${why}`,
      `The pack is real, and judges now. Its calls and the stack's state were recorded from Pulumi ${engine}.`,
    ],
    async play({ name }) {
      say("(recorded) pulumi preview");
      const findings = await replayCalls(folder, scenes[name]);
      show(findings);
      const blockers = findings.filter(isBlocking).map(({ policyname }) => policyname);
      return { passed: !blockers.length, blockers };
    },
  };
}

module.exports = { replay };
