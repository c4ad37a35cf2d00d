import type { Step } from "../src/forecast/changes";
import { transition } from "../src/forecast/transitions";
import { defineRule, type Context } from "../src/judge/rule";
import { KUBERNETES_PROVIDER } from "../src/kubernetes/objects";
import { asDeployed, type Provider } from "../src/model/resources";
import { isTrue } from "../src/model/values";
import { capitalised } from "../src/model/words";
import type { Violation } from "../src/report/finding";
import { SAFE_WAYS } from "../src/report/safe-ways";
import { providerLabel, resourceLabel } from "../src/report/words";

const WEAKENINGS: readonly {
  key: string;
  applies(from: Provider, to: Provider): boolean;
  what: string;
  effect: string;
}[] = [
  {
    key: "clusterIdentifier",
    applies: (from, to) => from.inputs.clusterIdentifier !== undefined && to.inputs.clusterIdentifier === undefined,
    what: "loses its clusterIdentifier",
    effect: "A new address or certificate in its kubeconfig then replaces everything under it.",
  },
  {
    key: "deleteUnreachable",
    applies: (from, to) => !isTrue(from.inputs.deleteUnreachable) && isTrue(to.inputs.deleteUnreachable),
    what: "turns on deleteUnreachable",
    effect: "An expired credential then makes a refresh drop its resources from the state.",
  },
];

function losesProtect({ proposed, deployed }: Step, { world }: Context): boolean {
  return deployed !== undefined && deployed.protect && !proposed.protect && world.inventory.isGuarded(deployed);
}

function ofVolume({ proposed, deployed = asDeployed(proposed), exposesDisk }: Step): Violation[] {
  if (!exposesDisk) return [];
  return [
    {
      urn: deployed.urn,
      summary: `${resourceLabel(deployed)} goes from Retain to Delete.`,
      advice: [
        "Its disk is then deleted with its claim. Put the policy back, unless this prepares a deletion that is meant.",
      ],
      transition: transition(undefined, "unretain", deployed, deployed.modified ?? ""),
    },
  ];
}

export const noWeakenedProtection = defineRule({
  name: "no-weakened-protection",
  title: "No weakened protection",
  description: "A change should not drop protect or clusterIdentifier, or turn on deleteUnreachable.",
  level: "advisory",
  severity: "medium",
  remediation: "Put the option back, unless this prepares a deletion that is meant.",
  link: "https://www.pulumi.com/docs/iac/concepts/resources/options/protect/",
  compares: true,

  onStep(step, context) {
    const { deployed, repointed } = step;
    const weakenings =
      repointed?.to.type === KUBERNETES_PROVIDER
        ? WEAKENINGS.filter((row) => row.applies(repointed.from, repointed.to))
        : [];
    const ofProvider = repointed
      ? weakenings.map(({ key, what, effect }) => ({
          urn: repointed.from.urn,
          summary: `${capitalised(providerLabel(repointed.from))} ${what}.`,
          advice: [effect, SAFE_WAYS.putBack()],
          transition: transition(undefined, "weaken", repointed.from, repointed.from.modified ?? "", key),
        }))
      : [];
    const found = [...ofProvider, ...ofVolume(step)];
    if (!deployed || !losesProtect(step, context)) return found;
    return [
      ...found,
      {
        urn: deployed.urn,
        summary: `${resourceLabel(deployed)} loses its protect option.`,
        advice: ["Nothing then stops `pulumi destroy` from deleting it.", SAFE_WAYS.putBack()],
        transition: transition(undefined, "unprotect", deployed),
      },
    ];
  },
});
