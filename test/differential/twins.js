// Runs a change of generate/twin-edits.js. A wrong cluster blocks a whole run, so each has a stack to itself.
const { randomBytes } = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");
const { lab, must } = require("../rig");
const { twoContexts } = require("../rig/second-cluster");
const { openStack } = require("./engine");
const oracle = require("./oracle");
const { inlineProgram } = require("./program");

const UP = ["up", "--yes", "--skip-preview"];

/** Resolves to an observation, as a batch gives for each cell. `check` is not run: a saved preview has no cluster to ask. */
async function runTwin(change, findingsIn) {
  const { before, after, twin } = change;
  const tag = `z${randomBytes(4).toString("hex")}`;
  const folder = lab.folder();
  const file = path.join(folder, "kubeconfig");
  const useContext = async (name) => fs.writeFileSync(file, twin.context ? await twoContexts(name) : lab.kubeconfig());
  const run = (stack, args, program) => stack.pulumi(args, inlineProgram([{ tag, program }]));
  const stack = await openStack({ KUBECONFIG: file });
  await useContext("staging");
  await must(run(stack, UP, before));
  await must(run(await openStack(), UP, twin.program));
  await useContext(twin.context);
  if (twin.context === "staging") oracle.installOperators(folder);

  const preview = await run(stack, ["preview", ...stack.underPack], after);
  const own = () => oracle.liveObjects(folder).filter(({ name, namespace }) => `${namespace}/${name}`.includes(tag));
  const standing = own();
  const update = await must(run(stack, UP, after));
  const survivors = new Set(own().map(({ uid }) => uid));
  const lost = standing.filter(({ uid }) => !survivors.has(uid));
  return {
    change,
    tag,
    pack: findingsIn(preview.events),
    notices: [],
    planned: oracle.stepsIn(preview.events),
    applied: oracle.stepsIn(update.events, "resOutputsEvent"),
    // Another stack's object counts whatever its kind.
    lost: lost.map((object) => ({ ...object, guarded: object.guarded || twin.isAtRisk })),
  };
}

module.exports = { runTwin };
