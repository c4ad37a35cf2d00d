// The pack and `holdfast check` by themselves, with no engine.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { lab, run } = require("../../test/rig");
const { copies } = require("./copies");
const { measured } = require("./measured");
const { SHAPES } = require("./shapes");
const { interleaved, median, ratios, seconds } = require("./timing");

const [MOST_GROWTH, MOST_MEGABYTES, MOST_CHECK] = [12, 500, 3];

const ofKind = (resources, kind) => resources.filter(({ type }) => type.endsWith(`:${kind}`));

/** `shape` rearranges the deployed resources, `change` edits the program's, and `says` is how the one finding starts. */
const CASES = {
  unchanged: { says: /^$/ },
  "fan-out from one provider": {
    change: (resources) =>
      (ofKind(resources, "kubernetes")[0].inputs.kubeconfig = lab.kubeconfig({ host: "localhost" })),
    says: /^This deletes .*, because provider "cluster" will be replaced/,
  },
  "one delete-first chain": {
    shape(resources) {
      const links = resources
        .filter(({ type }) => /:(ConfigMap|Deployment)$/.test(type))
        .sort((a, b) => b.type.localeCompare(a.type));
      links
        .slice(1)
        .forEach(
          (link, index) => (link.propertyDependencies = { [link.inputs.data ? "data" : "spec"]: [links[index].urn] }),
        );
    },
    change: (resources) => (ofKind(resources, "ConfigMap")[0].inputs.data.mode = "slow"),
    says: /^This deletes .*, because ConfigMap .* will be replaced/,
  },
  "one namespace holds all": {
    shape(resources) {
      const { name: namespace } = ofKind(resources, "Namespace")[0].inputs.metadata;
      for (const resource of resources.filter(({ inputs }) => inputs?.metadata?.namespace)) {
        const name = resource.urn.split("::").at(-1);
        resource.id = `${namespace}/${name}`;
        for (const { metadata } of [resource.inputs, resource.outputs]) Object.assign(metadata, { name, namespace });
      }
    },
    change: (resources) => resources.splice(resources.indexOf(ofKind(resources, "Namespace")[0]), 1),
    says: /^This deletes Namespace .*, which is no longer in the program/,
  },
};

async function fed({ shape, change, says }, size) {
  const { project, ...copy } = await copies();
  const state = copy.state(size);
  shape?.(state.deployment.resources);
  const program = structuredClone(state.deployment.resources);
  change?.(program);
  const revealed = (_, value) => (value?.plaintext ? JSON.parse(value.plaintext) : value);
  const lines = project.write(
    "program.jsonl",
    program.map((resource) => JSON.stringify(resource, revealed)).join("\n"),
  );
  const cli = project.write("bin/pulumi", `#!/bin/sh\nexec cat "$(dirname "$0")/state.json"\n`);
  project.write("bin/state.json", JSON.stringify(state, null, 4));
  fs.chmodSync(cli, 0o755);
  const env = {
    PATH: `${path.dirname(cli)}${path.delimiter}${process.env.PATH}`,
    HOLDFAST_PROJECT_DIR: project.workDir,
    PULUMI_NODEJS_PROJECT: project.projectName,
    PULUMI_NODEJS_STACK: project.stackName,
    PULUMI_NODEJS_DRY_RUN: "true",
  };
  const { ms, megabytes, messages } = await measured("feed.js", [lines], { env });
  const text = messages.join("\n");
  assert.match(text, says);
  return { ms, megabytes, lines: text.split("\n").filter(Boolean).length };
}

const scale = () => growth(Object.entries(CASES).map(([label, scenario]) => [label, (size) => fed(scenario, size)]));

const shapes = () =>
  growth(Object.keys(SHAPES).map((name) => [name, (size) => measured("shapes.js", [name, `${size}`])]));

/** `measures` are pairs of a label and a function from a size to what that size cost. */
async function growth(measures) {
  const rows = [];
  for (const [label, measure] of measures) {
    const [few, many] = [await measure(1000), await measure(10_000)];
    const factor = Math.max(many.ms / few.ms, many.megabytes / few.megabytes);
    const costs = [few, many].map(({ ms, megabytes }) => `${seconds(ms)}, ${Math.round(megabytes)} MB`);
    rows.push({
      cells: [label, ...costs, factor.toFixed(1), many.lines],
      ok: factor <= MOST_GROWTH && many.megabytes < MOST_MEGABYTES,
    });
  }
  return {
    heading: [
      "stack",
      "1,000 resources",
      `10,000 (under ${MOST_MEGABYTES} MB)`,
      `growth (at most ${MOST_GROWTH})`,
      "lines printed",
    ],
    rows,
  };
}

async function check() {
  const { project, preview } = await copies();
  const rows = [];
  for (const [kind, code] of [
    ["unchanged", 0],
    ["provider replaced", 1],
  ]) {
    const file = project.write("preview.json", JSON.stringify(preview(kind, 10_000), null, 4));
    const node =
      (expected, ...args) =>
      async () => {
        const started = performance.now();
        const result = await run(process.execPath, args);
        assert.equal(result.code, expected, result.output);
        return performance.now() - started;
      };
    const times = await interleaved(5, [
      node(0, "--eval", 'JSON.parse(fs.readFileSync(process.argv[1], "utf8"))', file),
      node(code, path.join(lab.pack, "dist/src/cli/main.js"), "check", file),
    ]);
    const ratio = median(ratios(times[1], times[0]));
    rows.push({
      cells: [
        `${kind}, ${Math.round(fs.statSync(file).size / 2 ** 20)} MB`,
        ...times.map((each) => seconds(median(each))),
        ratio.toFixed(1),
      ],
      ok: ratio <= MOST_CHECK,
    });
  }
  return {
    heading: ["preview of 10,000 resources", "parsing it", "`holdfast check`", `ratio (at most ${MOST_CHECK})`],
    rows,
  };
}

module.exports = { check, scale, shapes };
