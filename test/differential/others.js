// The objects of others, and of controllers, beside those of the stack.
const { setTimeout: sleep } = require("node:timers/promises");
const { lab } = require("../rig");

const CONTROLLERS_MS = 4000;
const LENT = "-lent";

/** Makes a claim for each object with `ownsClaim`, from the steps of the first deployment. */
function makeOthersClaims(cells, steps) {
  const items = cells.flatMap(({ tag, change }) =>
    Object.values(change.before)
      .filter(({ ownsClaim }) => ownsClaim)
      .flatMap(
        ({ name }) => steps.find(({ urn }) => urn.endsWith(`::${name.replace("cell", tag)}`))?.new?.outputs ?? [],
      )
      .filter(({ metadata }) => metadata?.uid)
      .map(({ apiVersion, kind, metadata: { name, namespace, uid } }) => ({
        apiVersion: "v1",
        kind: "PersistentVolumeClaim",
        metadata: { name: tag + LENT, namespace, ownerReferences: [{ apiVersion, kind, name, uid }] },
        spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
      })),
  );
  if (items.length) lab.apply({ apiVersion: "v1", kind: "List", items });
}

/** Patches the `spec` of each StatefulSet with `byHand`, as someone with kubectl would. */
function editByHand(cells, steps) {
  for (const { tag, change } of cells) {
    for (const { name, byHand } of Object.values(change.before).filter((each) => each.byHand)) {
      const metadata = steps.find(({ urn }) => urn.endsWith(`::${name.replace("cell", tag)}`))?.new?.outputs?.metadata;
      const patch = JSON.stringify({ spec: byHand });
      if (metadata?.uid)
        lab.kubectl("patch", "statefulset", metadata.name, "--namespace", metadata.namespace, "--patch", patch);
    }
  }
}

/** Gives the controllers time to make and delete what follows from an update. */
async function settle(cells) {
  if (cells.some(({ change }) => /ownsClaim|whenScaled/.test(JSON.stringify(change.before))))
    await sleep(CONTROLLERS_MS);
}

const isOthers = ({ name }) => name.endsWith(LENT);

module.exports = { editByHand, isOthers, makeOthersClaims, settle };
