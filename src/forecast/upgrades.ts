import { isUpgraded, listsItsObjects, RELEASE_TYPE, upgradeValues } from "../kubernetes/helm";
import { ask, askAhead, together, type Asking } from "../model/asking";
import type { ChartQuestion } from "../model/chart-questions";
import { differences } from "../model/difference";
import { sentInputs } from "../model/plugin-values";
import type { Deployed, Proposed, Settled } from "../model/resources";
import { holds, isRecord, UNKNOWN } from "../model/values";
import type { Drop, UnseenUpgrade } from "./changes";
import { engineStep } from "./decisions";
import { dropsOf } from "./drops";
import { chartQuestion, deployedValues, mayMatter } from "./manifests";
import type { World } from "./world";

export interface Upgraded {
  readonly drops: readonly Drop[];
  readonly unseenUpgrades: readonly UnseenUpgrade[];
}

interface Upgrade {
  readonly deployed: Deployed;
  readonly proposed: Proposed;
  /** Absent while a value is unknown. */
  readonly question: ChartQuestion | undefined;
}

const NOTHING: Upgraded = { drops: [], unseenUpgrades: [] };

/** Helm upgrades. An update judges each before its step. A preview renders them side by side, and judges at its end. */
export class Upgrades {
  readonly #waiting: Upgrade[] = [];

  constructor(private readonly world: World) {}

  *observe(proposed: Proposed, deployed: Deployed | undefined): Asking<Upgraded> {
    const { world } = this;
    if (deployed?.type !== RELEASE_TYPE || !world.inventory.thingOf(deployed)) return NOTHING;
    const hasStakes = world.inventory.installedBy(deployed).some((thing) => mayMatter(thing, world));
    if (world.replaced.covers(deployed, "will") || (!hasStakes && listsItsObjects(deployed))) return NOTHING;
    const planned = yield* engineStep(deployed);
    if (planned ? planned.op !== "update" : !isUpgraded(deployed, proposed.inputs)) return NOTHING;

    const upgrade = { deployed, proposed, question: this.#question(proposed, deployed) };
    if (!world.start.preview) return yield* this.#judge(upgrade);
    if (upgrade.question) yield* askAhead("chart", upgrade.question);
    this.#waiting.push(upgrade);
    return NOTHING;
  }

  /** `isChanging` tells whether a resource's outputs can be unknown in this preview. */
  *finish(settled: ReadonlyMap<string, Settled>, isChanging: (urn: string) => boolean): Asking<Upgraded> {
    // A sealed secret among its values makes a Release look upgraded. One that keeps its status is not.
    const isKept = ({ proposed }: Upgrade): boolean => isRecord(settled.get(proposed.urn)?.outputs?.status);
    const upgrades = this.#waiting
      .filter((upgrade) => !(this.world.start.sealed && isKept(upgrade)))
      .map((upgrade) => {
        const sources = sourcesOfMissingInputs(upgrade, settled.get(upgrade.proposed.urn));
        return sources.some(isChanging) ? { ...upgrade, question: undefined } : upgrade;
      });
    const each = yield* together(upgrades.map((upgrade) => this.#judge(upgrade)));
    return {
      drops: each.flatMap(({ drops }) => drops),
      unseenUpgrades: each.flatMap(({ unseenUpgrades }) => unseenUpgrades),
    };
  }

  #question(proposed: Proposed, deployed: Deployed): ChartQuestion | undefined {
    const provider = proposed.provider ?? this.world.stack.providerOf(deployed);
    // The provider's Check fills in the chart's version, unless any input is unknown.
    const isUnresolved = Boolean(deployed.inputs.version) && !proposed.inputs.version;
    const isUnknown = isUnresolved || holds(proposed.inputs, UNKNOWN) || holds(provider?.inputs, UNKNOWN);
    if (!provider || (isUnknown && this.world.start.preview)) return undefined;
    const sent = sentInputs(proposed);
    const inputs = { ...sent, values: upgradeValues(deployedValues(deployed), sent) };
    return chartQuestion(deployed, { revision: "proposed", provider, inputs }, this.world);
  }

  *#judge({ deployed, proposed, question }: Upgrade): Asking<Upgraded> {
    const { inventory } = this.world;
    const answer = question && (yield* ask("chart", question));
    if (answer?.value || answer?.unanswered)
      return { ...NOTHING, drops: yield* dropsOf(deployed, proposed, answer, this.world) };
    const held = inventory
      .installedBy(deployed)
      .filter((thing) => (inventory.worthOf(thing) ?? "stateless") !== "stateless");
    const why = question ? "not-rendered" : "unknown";
    return held.length ? { ...NOTHING, unseenUpgrades: [{ release: deployed, why, held }] } : NOTHING;
  }
}

/** Check leaves an unknown value out, so an input that seems to be gone may only be waiting for one of these. */
function sourcesOfMissingInputs({ deployed, proposed }: Upgrade, settled: Settled | undefined): string[] {
  const missing = differences(deployed.inputs, proposed.inputs).filter(({ after }) => after === undefined);
  const keys = new Set(missing.flatMap(({ path: [key = ""] }) => (key === "values" ? [key, "valueYamlFiles"] : [key])));
  return [...keys].flatMap((key) => settled?.propertyDependencies?.[key] ?? []);
}
