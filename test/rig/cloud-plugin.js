// A stand-in for a cloud's provider plugin, speaking the real protocol. As with a real one, only it knows what replaces a resource.
//   Provider inputs  `replacedBy`: the inputs that replace. `deleteFirst`: to delete before creating. `region`: a new one
//                    replaces the provider. `dialect`: "detailed" answers with a detailed diff alone, and "none" has no opinion.
//   Resource inputs  `endpoint` comes back as the output `kubeconfig`. Deleting the resource deletes the namespace `wipes`.
//                    A refresh gives the resource the outputs in the JSON of CLOUD_DRIFT.
//   Environment      CLOUD_FAULT names one of FAULTS, and CLOUD_LOG a file that gets a line of JSON for each call.
//                    Neither applies to the engine's own copy of the plugin.
const { execFileSync, spawn } = require("node:child_process");
const { randomUUID } = require("node:crypto");
const fs = require("node:fs");
const { setTimeout: sleep } = require("node:timers/promises");
const { isDeepStrictEqual } = require("node:util");
const grpc = require("@grpc/grpc-js");
const { EngineClient } = require("@pulumi/pulumi/proto/engine_grpc_pb");
const { LogRequest } = require("@pulumi/pulumi/proto/engine_pb");
const { PluginInfo } = require("@pulumi/pulumi/proto/plugin_pb");
const { ResourceProviderService } = require("@pulumi/pulumi/proto/provider_grpc_pb");
const messages = require("@pulumi/pulumi/proto/provider_pb");
const { Empty } = require("google-protobuf/google/protobuf/empty_pb");
const { Struct } = require("google-protobuf/google/protobuf/struct_pb");
const { TOKEN } = require("./kubeconfig");

const { DIFF_NONE, DIFF_SOME } = messages.DiffResponse.DiffChanges;
const [version, engine] = process.argv.slice(2);
const isEngines = () => /pulumi$/m.test(execFileSync("ps", ["-o", "comm=", "-p", `${process.ppid}`]));
const { CLOUD_FAULT, CLOUD_LOG } =
  (process.env.CLOUD_FAULT || process.env.CLOUD_LOG) && !isEngines() ? process.env : {};

const log = (call, more) =>
  CLOUD_LOG && fs.appendFileSync(CLOUD_LOG, `${JSON.stringify({ call, pid: process.pid, version, ...more })}\n`);
const forever = () => sleep(1e9);
const refuse = () => Promise.reject(new Error(`the key ${TOKEN} is not valid`));

/** What each does, at the start or in place of a call. */
const FAULTS = {
  "exits at once": { start: () => process.exit(3) },
  "never starts": { start: forever },
  "no port": { start: () => (console.log(`starting with ${TOKEN}`), forever()) },
  prompts: { start: () => (process.stdout.write("MFA code: "), fs.readFileSync("/dev/tty")) },
  slow: { diff: () => sleep(1000) },
  hangs: {
    diff() {
      log("child", { pid: spawn("sleep", ["600"], { stdio: "ignore" }).pid });
      return forever();
    },
  },
  crashes: { diff: () => process.kill(process.pid, "SIGKILL") },
  garbage: { diff: () => Buffer.from(`\x0f${TOKEN}`) },
  huge: { diff: () => Buffer.alloc(65 * 1024 * 1024) },
  "refuses credentials": { configure: refuse },
  "fails the diff": { diff: refuse },
  chatters: {
    async diff() {
      for (const stream of [process.stdout, process.stderr]) stream.write(`${TOKEN}\n`.repeat(20_000));
      const client = new EngineClient(engine, grpc.credentials.createInsecure());
      await new Promise((resolve, reject) =>
        client.log(new LogRequest().setMessage(TOKEN), (error) => (error ? reject(error) : resolve())),
      );
    },
  },
};
const fault = CLOUD_FAULT ? FAULTS[CLOUD_FAULT] : {};

const outputs = (inputs) =>
  Struct.fromJavaScript({ ...inputs, ...(inputs.endpoint && { kubeconfig: inputs.endpoint }) });
const changedKeys = (olds, news) =>
  Object.keys({ ...olds, ...news }).filter((key) => !isDeepStrictEqual(olds[key], news[key]));
let settings;

function diffReply(changed, replacing) {
  const reply = new messages.DiffResponse().setChanges(changed.length ? DIFF_SOME : DIFF_NONE);
  return reply.setDiffsList(changed).setReplacesList(changed.filter((key) => replacing.includes(key)));
}

function detailedReply(changed, replacing) {
  const { UPDATE, UPDATE_REPLACE } = messages.PropertyDiff.Kind;
  const reply = new messages.DiffResponse().setChanges(changed.length ? DIFF_SOME : DIFF_NONE).setHasdetaileddiff(true);
  for (const key of changed) {
    const kind = replacing.includes(key) ? UPDATE_REPLACE : UPDATE;
    reply.getDetaileddiffMap().set(key, new messages.PropertyDiff().setKind(kind));
  }
  return reply;
}

const calls = {
  getPluginInfo: () => new PluginInfo().setVersion(version),
  cancel: () => new Empty(),
  parameterize: (request) =>
    new messages.ParameterizeResponse()
      .setName(request.getValue().getName())
      .setVersion(request.getValue().getVersion()),
  diffConfig: (request) =>
    diffReply(changedKeys(request.getOldInputs().toJavaScript(), request.getNews().toJavaScript()), ["region"]),
  configure(request) {
    const { replacedBy = "", deleteFirst, dialect } = request.getArgs().toJavaScript();
    settings = { replacedBy: replacedBy.split(","), deleteFirst: `${deleteFirst}` === "true", dialect };
    return new messages.ConfigureResponse();
  },
  check: (request) => new messages.CheckResponse().setInputs(request.getNews()),
  diff(request) {
    if (!settings) throw new Error("the provider is not configured");
    if (settings.dialect === "none") return new messages.DiffResponse();
    const olds = { ...request.getOlds().toJavaScript(), kubeconfig: undefined };
    const ignored = request.getIgnorechangesList();
    const changed = changedKeys(olds, request.getNews().toJavaScript()).filter((key) => !ignored.includes(key));
    const reply = (settings.dialect === "detailed" ? detailedReply : diffReply)(changed, settings.replacedBy);
    return reply.setDeletebeforereplace(settings.deleteFirst);
  },
  invoke: (request) => new messages.InvokeResponse().setReturn(request.getArgs()),
  create: (request) =>
    new messages.CreateResponse().setId(randomUUID()).setProperties(outputs(request.getProperties().toJavaScript())),
  read: (request) =>
    new messages.ReadResponse()
      .setId(request.getId())
      .setProperties(
        outputs({ ...request.getProperties().toJavaScript(), ...JSON.parse(process.env.CLOUD_DRIFT ?? "{}") }),
      )
      .setInputs(request.getInputs()),
  update: (request) => new messages.UpdateResponse().setProperties(outputs(request.getNews().toJavaScript())),
  delete(request) {
    const { wipes } = request.getProperties().toJavaScript();
    const args = ["delete", "namespace", wipes, "--ignore-not-found", "--wait=false"];
    if (wipes) require("./cluster").kubectl(process.env.HOLDFAST_LAB, args);
    return new Empty();
  },
};

const handler =
  (name, answer) =>
  async ({ request }, reply) => {
    try {
      log(name, { news: request.getNews?.().toJavaScript(), olds: request.getOlds?.()?.toJavaScript() });
      reply(null, (await fault[name]?.()) ?? answer(request));
    } catch (error) {
      reply(error);
    }
  };

async function serve() {
  log("start", { cwd: process.cwd(), env: process.env });
  await fault.start?.();
  const responseSerialize = (reply) => Buffer.from(Buffer.isBuffer(reply) ? reply : reply.serializeBinary());
  const server = new grpc.Server();
  server.addService(
    { ...ResourceProviderService, diff: { ...ResourceProviderService.diff, responseSerialize } },
    Object.fromEntries(Object.entries(calls).map(([name, answer]) => [name, handler(name, answer)])),
  );
  server.bindAsync("127.0.0.1:0", grpc.ServerCredentials.createInsecure(), (_, port) => console.log(`${port}`));
}

serve();
