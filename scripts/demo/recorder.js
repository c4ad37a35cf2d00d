// A policy pack that judges nothing, and writes what the engine tells it to calls.jsonl in its folder.
const fs = require("node:fs");
const { PolicyPack } = require("@pulumi/policy");
const { AnalyzerService } = require("@pulumi/pulumi/proto/analyzer_grpc_pb");
const { toJson } = require("./messages");

const note = (line) => fs.appendFileSync("calls.jsonl", `${JSON.stringify(line)}\n`);

note(Object.fromEntries(Object.entries(process.env).filter(([name]) => /^PULUMI_(NODEJS_|CONFIG$)/.test(name))));
for (const method of ["analyze", "analyzeStack"]) {
  const read = AnalyzerService[method].requestDeserialize;
  AnalyzerService[method].requestDeserialize = (bytes) => {
    const request = read(bytes);
    note({ method, request: toJson(request) });
    return request;
  };
}

new PolicyPack("recorder", {
  policies: [{ name: "listen", description: "Judges nothing.", validateResource() {}, validateStack() {} }],
});
