// What the cluster deletes by itself: a StatefulSet's claims, and others' claims that an object of the stack owns.
const { set } = require("../model");

const POLICIES = ["Retain", "Delete"];

const CLUSTER_EDITS = [
  {
    weight: 3,
    plan(scene, random, traits) {
      const draw = () => ({
        replicas: random.pick([1, 2, 3]),
        persistentVolumeClaimRetentionPolicy: { whenScaled: random.pick(POLICIES), whenDeleted: random.pick(POLICIES) },
      });
      // With no nodes a pod is never ready, and an ordered StatefulSet would stop at its first.
      Object.assign(scene.need("db").props.spec, { podManagementPolicy: "Parallel" }, draw());
      traits.edits.push("scale a StatefulSet");
      const next = draw();
      if (next.persistentVolumeClaimRetentionPolicy.whenScaled === "Delete" && random.chance(0.7))
        scaleByHand(scene.need("db"), random, traits);
      return (after) => {
        for (const [key, value] of after.db ? Object.entries(next) : []) set(after.db.props, `spec.${key}`, value);
      };
    },
  },
];

/** Someone sets the count once it is deployed. The program takes the field back, where it would otherwise fail over it. */
function scaleByHand(db, random, traits) {
  db.byHand = { replicas: random.pick([1, 2, 3, 4]) };
  db.props.metadata.annotations = { ...db.props.metadata.annotations, "pulumi.com/patchForce": "true" };
  traits.edits.push(`it was scaled to ${db.byHand.replicas} by hand`);
}

/** Marks one object of a program as the owner of a claim that someone else makes once it is deployed. */
function lend(program, random) {
  const objects = Object.values(program).filter(({ type }) =>
    /\.(ConfigMap|Secret|Service|Job|CustomResource)$/.test(type),
  );
  if (objects.length) random.pick(objects).ownsClaim = true;
}

module.exports = { CLUSTER_EDITS, lend };
