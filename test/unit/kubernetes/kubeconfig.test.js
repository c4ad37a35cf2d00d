const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { describe, test } = require("node:test");
const { judgeModel } = require("../support/run");
const { parseKubeconfig, select } = require("../../../dist/src/kubernetes/kubeconfig");
const { LIMITS } = require("../../../dist/src/model/limits");
const { localHost } = require("../../../dist/src/pulumi/host");
const { deploy, propose } = require("../../../dist/src/testing/literals");
const { NOW, blocking } = require("../support/cases");
const { POSIX_ONLY, file, folder, hollowFile } = require("../support/documents");
const { kubeconfig, provider, shop } = require("../support/literals");

/** What blocks when a deployed provider gets this kubeconfig, with files read from the real disk. */
function movingTo(value, { programFolder, env = { KUBECONFIG: file("") } } = {}) {
  const stack = { project: "shop", stack: "prod" };
  const deployed = deploy([provider(), ...shop()], stack);
  const proposed = propose([provider({ kubeconfig: value }), ...shop()], deployed, stack).map((each) => each.proposed);
  const circumstances = { stack, preview: true, now: NOW, stackConfig: {}, env: {} };
  const verdict = judgeModel({
    ...circumstances,
    deployed,
    host: localHost(programFolder, env),
    proposed,
    settled: new Map(),
  });
  return blocking(verdict)
    .map(({ summary }) => summary)
    .join("\n");
}

const yaml = (server) =>
  `current-context: main\ncontexts:\n- name: main\n  context: {cluster: main}\nclusters:\n- name: main\n  cluster:\n    server: ${server}\n`;
const bomb = (reuse) =>
  [
    "a0: &a0 {x: x}",
    ...Array.from({ length: 30 }, (_, level) => `a${level + 1}: &a${level + 1} ${reuse(`*a${level}`)}`),
  ].join("\n");

describe("a kubeconfig that cannot be read neither hangs nor passes", () => {
  for (const [situation, value, why] of [
    ["a folder", folder(), /it is a folder/],
    ["a huge file", hollowFile(LIMITS.smallFileBytes + 1), /larger than 8 MB/],
    ["huge text", `a: b\n#${"x".repeat(LIMITS.smallFileBytes)}`, /larger than 8 MB/],
    ["an alias bomb", file(bomb((alias) => `[${alias}, ${alias}, ${alias}]`)), /once its aliases are expanded/],
    ["a bomb of merges", bomb((alias) => `{x: {<<: ${alias}}, y: {<<: ${alias}}}`), /once its aliases are expanded/],
    ["an alias of itself", "clusters: &a\n- *a\n", /once its aliases are expanded/],
    ["deep nesting", file(`a: ${"[".repeat(100_000)}`), /not valid YAML/],
    ["deep JSON", `{"a":${"[".repeat(100_000)}${"]".repeat(100_000)}}`, /too deep/],
    ["a file that is cut off", file(kubeconfig().slice(0, 60)), /not valid YAML/],
    ["a file of base64", file(Buffer.from(kubeconfig()).toString("base64")), /it is not a kubeconfig/],
    ["the text of an error", "Unable to connect\nto the server\n", /it is not a kubeconfig/],
    ["clusters that are no list", "clusters: {a: b}\n", /it is not a kubeconfig/],
    ["a relative path with no project folder", "kube/config", /the project's folder is not known/],
  ]) {
    test(situation, () => assert.match(movingTo(value), why));
  }

  test("a pipe, a device or a loop of links", POSIX_ONLY, () => {
    const [pipe, loop] = [path.join(folder(), "pipe"), path.join(folder(), "loop")];
    execFileSync("mkfifo", [pipe]);
    fs.symlinkSync(loop, loop);
    for (const name of [pipe, "/dev/zero"]) assert.match(movingTo(name), /may be replaced.*it is a pipe or a device/);
    assert.match(movingTo(loop), /ELOOP/);
  });
});

describe("a kubeconfig as people save it", () => {
  for (const [situation, save] of Object.entries({
    "plain YAML": (server) => yaml(server),
    "a byte order mark and CRLF": (server) => `\uFEFF${yaml(server).replaceAll("\n", "\r\n")}`,
    "UTF-16": (server) => Buffer.from(`\uFEFF${yaml(server)}`, "utf16le"),
    "JSON with tabs": (server) => JSON.stringify(JSON.parse(kubeconfig({ server })), undefined, "\t"),
    "merged anchors": (server) =>
      `shared: &shared {server: "${server}"}\n${yaml("").replace("server: ", "<<: *shared")}`,
  })) {
    test(situation, () => {
      const moved = (server) => movingTo("kube/config", { programFolder: folder({ "kube/config": save(server) }) });
      assert.equal(moved("https://one.example.com"), "");
      assert.match(moved("https://two.example.com"), /will be replaced: the server in its kubeconfig changed/);
    });
  }

  test("clusters that are named by date stay apart", () => {
    const text =
      "current-context: a\ncontexts: [{name: a, context: {cluster: 2026-01-01}}]\nclusters:\n- {name: 2026-01-01, cluster: {server: old}}\n- {name: 2027-01-01, cluster: {server: new}}\n";
    assert.equal(select(parseKubeconfig(text, true).config, {}).cluster.server, "old");
  });
});
