// Real previews with no pack, an empty one and Holdfast.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { lab } = require("../../test/rig");
const { progress } = require("../shell");
const { deployedStack } = require("./stack");
const { interleaved, medianRatio, medianSeconds, ratioSpread } = require("./timing");

const MOST = 1.1;

/** Both packs stand as if installed: compiled, with no tsconfig.json for the runner to read, and on the same SDK. */
function pack(project, name, files) {
  const folder = path.dirname(project.write(`${name}/PulumiPolicy.yaml`, "runtime: nodejs\n"));
  for (const [file, content] of Object.entries(files)) project.write(`${name}/${file}`, content);
  fs.symlinkSync(path.join(lab.pack, "node_modules"), path.join(folder, "node_modules"));
  return folder;
}

async function previews(size, rounds) {
  const project = await deployedStack(size);
  const holdfast = pack(project, "holdfast", { "package.json": require("../../package.json") });
  fs.cpSync(path.join(lab.pack, "dist"), path.join(holdfast, "dist"), { recursive: true });
  const empty = pack(project, "empty", {
    "package.json": { name: "empty", version: "1.0.0" },
    "index.js": 'new (require("@pulumi/policy").PolicyPack)("empty", { policies: [] });',
  });
  // Settings that may leave the stack alone hold the export back until they arrive, as Pulumi Cloud's always do.
  const late = [
    "--policy-pack-config",
    project.write("late.json", { "pack-settings": { ignoreStacks: ["review-*"] } }),
  ];

  const rows = [];
  for (const changed of [false, true]) {
    const label = changed ? "provider replaced" : "unchanged";
    progress(`Previewing ${size} resources, ${label}, ${rounds} times with each pack`);
    project.respell(changed);
    const preview =
      (folder, ...flags) =>
      async () => {
        const { verdict, output } = await project.pulumi([
          "preview",
          ...(folder ? ["--policy-pack", folder] : []),
          ...flags,
        ]);
        assert.equal(verdict, changed && folder === holdfast ? "block" : "pass", output.slice(-2000));
      };
    const times = await interleaved(rounds, [preview(), preview(empty), preview(holdfast), preview(holdfast, ...late)]);
    const [ratio, lateRatio] = times.slice(2).map((each) => medianRatio(each, times[1]));
    rows.push({
      cells: [
        `${size}, ${label}`,
        ...times.slice(0, 3).map(medianSeconds),
        ratio.toFixed(2),
        ratioSpread(times[2], times[1]),
        lateRatio.toFixed(2),
      ],
      ok: ratio <= MOST,
    });
  }
  return {
    heading: [
      "resources",
      "no pack",
      "empty pack",
      "Holdfast",
      `Holdfast / empty (at most ${MOST.toFixed(2)})`,
      "middle half",
      "as if enforced",
    ],
    rows,
  };
}

module.exports = { previews };
