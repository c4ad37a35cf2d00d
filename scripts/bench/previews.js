// Real previews under an empty pack and under Holdfast.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { attempt, lab } = require("../../test/rig");
const { progress } = require("../shell");
const { deployedInline } = require("./inline");
const { deployedStack } = require("./stack");
const { interleaved, medianRatio, medianSeconds, ratioSpread } = require("./timing");

const SERVE = 'require("./dist/src/pack/serve").serve();';

/** All packs stand as if installed: compiled, with no tsconfig.json for the runner to read, and on the same SDK. */
function pack(project, name, files) {
  const folder = path.dirname(project.write(`${name}/PulumiPolicy.yaml`, "runtime: nodejs\n"));
  for (const [file, content] of Object.entries(files)) project.write(`${name}/${file}`, content);
  fs.symlinkSync(path.join(lab.pack, "node_modules"), path.join(folder, "node_modules"));
  return folder;
}

function packsIn(project) {
  const manifest = require("../../package.json");
  const holdfast = (name, main, files) => {
    const folder = pack(project, name, { "package.json": { ...manifest, main }, ...files });
    fs.cpSync(path.join(lab.pack, "dist"), path.join(folder, "dist"), { recursive: true });
    return folder;
  };
  return {
    empty: pack(project, "empty", {
      "package.json": { name: "empty", version: "1.0.0" },
      "index.js": 'new (require("@pulumi/policy").PolicyPack)("empty", { policies: [] });',
    }),
    local: holdfast("local", manifest.main),
    // An enforced pack learns its settings only from the engine, so it has no export under way when it loads.
    enforced: holdfast("enforced", "index.js", { "index.js": SERVE }),
    // Shows what starting the export early is worth.
    late: holdfast("late", "index.js", {
      "index.js": `require("./dist/src/pack/head-start").headStartWith = () => undefined; ${SERVE}`,
    }),
  };
}

/** One row for each of `packs`, which are `[label, folder, target?]`. All run in the same rounds as the empty pack. */
async function compare(rounds, preview, empty, packs) {
  progress(`Previewing ${rounds} times: ${packs.map(([label]) => label).join("; ")}`);
  const job = (folder) => async () => {
    const { verdict, output } = await preview(folder);
    assert.equal(verdict, "pass", output.slice(-2000));
    assert.doesNotMatch(output, /could not ask|was not rendered/);
  };
  const [base, ...times] = await interleaved(rounds, [empty, ...packs.map(([, folder]) => folder)].map(job));
  return packs.map(([label, , target], index) => {
    const ratio = medianRatio(times[index], base);
    const cells = [
      label,
      ...[base, times[index]].map(medianSeconds),
      ratio.toFixed(2),
      ratioSpread(times[index], base),
      target?.toFixed(2) ?? "",
    ];
    return { cells, ok: target && ratio <= target };
  });
}

async function previews(size, rounds) {
  const project = await deployedStack(size);
  const { empty, local, enforced, late } = packsIn(project);
  const onDisk = (folder) => project.pulumi(["preview", "--policy-pack", folder]);
  const rows = await compare(rounds, onDisk, empty, [
    ["nothing at stake, local", local, 1.1],
    ["nothing at stake, enforced", enforced, 1.25],
    ["nothing at stake, with no head start", late],
  ]);

  const inline =
    ({ stack, program }, change) =>
    (folder) =>
      attempt((io) => stack.preview({ ...io, program: program(change), policyPacks: [folder] }));
  const it = await deployedInline(size, 1);
  rows.push(...(await compare(rounds, inline(it), empty, [["nothing at stake, local, inline", local, 1.1]])));
  for (const party of ["provider", "chart", "cluster"]) {
    rows.push(
      ...(await compare(rounds, inline(it, party), empty, [
        [`one question to the ${party}, inline`, local, size > 10 ? 1.15 : 1.5],
      ])),
    );
  }
  if (size <= 10)
    rows.push(
      ...(await compare(rounds, inline(await deployedInline(size, 20), "chart"), empty, [
        ["20 Releases upgraded, inline", local, 1.5],
      ])),
    );
  return { heading: [`${size} resources`, "empty pack", "Holdfast", "ratio", "middle half", "at most"], rows };
}

module.exports = { previews };
