import type { DeclaredStep } from "../src/plan/plan";
import { keyFor } from "../src/losses/waiver-keys";
import { RELEASE_TYPE } from "../src/kubernetes/helm";
import { defineRule, type Context } from "../src/judge/rule";
import type { ExposedDisk, Repointing } from "../src/losses/risk";
import type { Provider } from "../src/model/resources";
import { isTrue } from "../src/model/values";
import { capitalised } from "../src/model/words";
import type { Violation } from "../src/report/finding";
import { SAFE_WAYS } from "../src/report/safe-ways";
import { providerLabel, resourceLabel, stopsRetaining } from "../src/report/words";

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

function losesProtect({ proposed, deployed }: DeclaredStep, { run }: Context): boolean {
  return deployed !== undefined && deployed.protect && !proposed.protect && run.inventory.isGuarded(deployed);
}

function ofVolume({ cause, volume }: ExposedDisk): Violation {
  return {
    urn: cause.urn,
    summary: `${stopsRetaining(cause, [volume])}.`,
    advice: [
      "Its disk is then deleted with its claim. Put the policy back, unless this prepares a deletion that is meant.",
    ],
    key: keyFor(
      undefined,
      "unretain",
      cause,
      cause.modified ?? "",
      ...(volume.resource.type === RELEASE_TYPE ? [volume.name] : []),
    ),
  };
}

function ofProvider({ from, to }: Repointing): Violation[] {
  return WEAKENINGS.filter((row) => row.applies(from, to)).map(({ key, what, effect }) => ({
    urn: from.urn,
    summary: `${capitalised(providerLabel(from))} ${what}.`,
    advice: [effect, SAFE_WAYS.putBack()],
    key: keyFor(undefined, "weaken", from, from.modified ?? "", key),
  }));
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

  onRisk(risk) {
    if (risk.is === "exposed-disk") return ofVolume(risk);
    return risk.is === "repointing" ? ofProvider(risk) : undefined;
  },

  onStep(step, context) {
    const { deployed } = step;
    if (!deployed || !losesProtect(step, context)) return undefined;
    return {
      urn: deployed.urn,
      summary: `${resourceLabel(deployed)} loses its protect option.`,
      advice: ["Nothing then stops `pulumi destroy` from deleting it.", SAFE_WAYS.putBack()],
      key: keyFor(undefined, "unprotect", deployed),
    };
  },
});
