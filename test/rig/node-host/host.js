// A stand-in for Pulumi's Node language host, which comes only in Pulumi's release archives. It does the two things that concern
// a policy pack: it installs the pack's dependencies, and it starts the pack as its own child. It cannot run a program.
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const { createRequire } = require("node:module");
const readline = require("node:readline");
const { AnalyzerService } = require("@pulumi/pulumi/proto/analyzer_grpc_pb");
const { LanguageRuntimeService } = require("@pulumi/pulumi/proto/language_grpc_pb");
const { InstallDependenciesResponse, RunPluginResponse } = require("@pulumi/pulumi/proto/language_pb");

const grpc = createRequire(require.resolve("@pulumi/pulumi"))("@grpc/grpc-js");
const NO_SIZE_LIMIT = { "grpc.max_receive_message_length": -1 };
const emptyReply = (method) => (_, reply) => reply(null, new method.responseType());

function serve(service, methods) {
  const server = new grpc.Server(NO_SIZE_LIMIT);
  server.addService(service, methods);
  return new Promise((resolve, reject) => {
    server.bindAsync("127.0.0.1:0", grpc.ServerCredentials.createInsecure(), (error, port) =>
      error ? reject(error) : resolve(port),
    );
  });
}

function installDependencies(call) {
  const info = call.request.getInfo();
  const production = info.getOptions()?.toJavaScript().production ? ["--production"] : [];
  const npm = spawn("npm", ["install", "--loglevel=error", ...production], {
    cwd: info.getProgramDirectory(),
    stdio: ["ignore", "pipe", "pipe"],
  });
  npm.stdout.on("data", (data) => call.write(new InstallDependenciesResponse().setStdout(data)));
  npm.stderr.on("data", (data) => call.write(new InstallDependenciesResponse().setStderr(data)));
  npm.on("close", (code) =>
    code === 0 ? call.end() : call.emit("error", new Error(`npm install ended with code ${code}`)),
  );
}

function identityOf(stack) {
  const variables = {
    PULUMI_NODEJS_ORGANIZATION: stack.getOrganization(),
    PULUMI_NODEJS_PROJECT: stack.getProject(),
    PULUMI_NODEJS_STACK: stack.getStack(),
    PULUMI_NODEJS_DRY_RUN: `${stack.getDryRun()}`,
    PULUMI_CONFIG: stack.getConfigMap().getLength()
      ? JSON.stringify(Object.fromEntries(stack.getConfigMap().toArray()))
      : "",
  };
  return Object.fromEntries(Object.entries(variables).filter(([, value]) => value));
}

/** Starts the pack, and returns a client for it. */
async function startPack(call, stack) {
  const cwd = call.request.getInfo().getProgramDirectory();
  const inherited = Object.fromEntries(
    call.request.getEnvList().map((entry) => /^([^=]*)=(.*)$/s.exec(entry).slice(1)),
  );
  const runner = require.resolve("@pulumi/pulumi/cmd/run-policy-pack", { paths: [cwd] });
  const env = { ...inherited, ...(stack && identityOf(stack)) };
  const pack = spawn(process.execPath, [runner, ...call.request.getArgsList(), cwd], {
    cwd,
    env,
    stdio: ["ignore", "pipe", "pipe"],
  });
  pack.stderr.on("data", (data) => call.write(new RunPluginResponse().setStderr(data)));
  call.on("cancelled", () => pack.kill("SIGKILL"));
  const closed = once(pack, "close").then(([code]) => {
    call.end(new RunPluginResponse().setExitcode(code ?? 1));
    throw new Error("the policy pack ended");
  });

  const lines = readline.createInterface(pack.stdout);
  const [port] = await Promise.race([once(lines, "line"), closed]);
  lines.on("line", (line) => call.write(new RunPluginResponse().setStdout(Buffer.from(`${line}\n`))));
  const Client = grpc.makeGenericClientConstructor(AnalyzerService);
  return new Client(`127.0.0.1:${port}`, grpc.credentials.createInsecure(), NO_SIZE_LIMIT);
}

/** The pack reads its stack from the environment, and the engine tells it only by a call, so a proxy answers until then. */
async function runPlugin(call) {
  let pack;
  const forward =
    (name) =>
    ({ request }, reply) => {
      pack ??= startPack(call, name === "configureStack" ? request : undefined);
      pack.then((client) => client[name](request, reply), reply);
    };
  const methods = Object.fromEntries(Object.keys(AnalyzerService).map((name) => [name, forward(name)]));
  const port = await serve(AnalyzerService, { ...methods, handshake: emptyReply(AnalyzerService.handshake) });
  call.write(new RunPluginResponse().setStdout(Buffer.from(`${port}\n`)));
}

serve(LanguageRuntimeService, {
  getPluginInfo: emptyReply(LanguageRuntimeService.getPluginInfo),
  installDependencies,
  runPlugin,
}).then(console.log);
