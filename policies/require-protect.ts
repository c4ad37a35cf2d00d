import { defineRule } from "../src/judge/rule";
import { kindOf, namesOf } from "../src/kubernetes/objects";
import { matchesAny } from "../src/model/glob";
import { isProviderType, ROOT_TYPE } from "../src/model/urn";
import { SAFE_WAYS } from "../src/report/safe-ways";
import { resourceLabel } from "../src/report/words";
import { patterns } from "../src/settings/schema";

export const requireProtect = defineRule({
  name: "require-protect",
  title: "Require protect",
  description: "Resources of the configured types must have the protect option.",
  level: "mandatory",
  severity: "high",
  remediation: "Set protect: true in the resource's options.",
  link: "https://www.pulumi.com/docs/iac/concepts/resources/options/protect/",
  compares: false,
  options: { types: patterns("Pulumi type tokens or Kubernetes kinds that must be protected. * matches anything.") },

  onStep({ proposed, deployed }, { options: { types } }) {
    if (!types || proposed.protect || proposed.type === ROOT_TYPE || isProviderType(proposed.type)) return undefined;
    const kind = kindOf(proposed);
    if (![proposed.type, ...(kind ? namesOf(kind) : [])].some((name) => matchesAny(types, name))) return undefined;
    return {
      urn: proposed.urn,
      summary: `${resourceLabel(proposed)} is not protected.`,
      advice: [SAFE_WAYS.protect()],
      key: {
        verb: "unprotected",
        subject: proposed.name,
        facts: [deployed?.urn ?? proposed.urn],
      },
    };
  },
});
