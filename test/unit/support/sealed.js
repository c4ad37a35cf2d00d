const { SIGNATURE } = require("../../../dist/src/model/values");

/** A copy in which each secret is encrypted, as `pulumi stack export` writes it without --show-secrets. */
const sealed = (value) =>
  JSON.parse(JSON.stringify(value), (_, each) =>
    each?.plaintext === undefined ? each : { [SIGNATURE]: each[SIGNATURE], ciphertext: "v1:AAAA:BBBB" },
  );

/** Deployed resources as the document that `pulumi stack export --show-secrets` writes. */
const exportOf = (deployed) => ({
  version: 3,
  deployment: {
    resources: deployed.map((each) => ({
      ...each,
      provider: each.providerReference,
      delete: each.pendingDeletion,
      taint: each.tainted,
      inputs: each.rawInputs,
      outputs: each.rawOutputs,
    })),
  },
});

module.exports = { exportOf, sealed };
