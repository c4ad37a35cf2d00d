import type { Asking } from "../model/asking";
import { indexBy, once } from "../model/collections";
import type { Deployed, Proposed, Settled } from "../model/resources";
import { holds, MASKED, UNKNOWN } from "../model/values";
import type { Loss, Step } from "./changes";
import { decideInPlace } from "./decisions";
import type { World } from "./world";

type Node = Pick<Step, "proposed" | "deployed">;

/** Who takes what from whom: as the state has it, or as the program turned out. */
interface Graph {
  /** The URNs that an input comes from. */
  sources(node: Node, key: string): readonly string[];
  /** The resources behind a URN, components opened. Nothing stands for one that cannot be found. */
  find(urn: string): (Node | undefined)[];
  /** The resources already traced back to updates in place. */
  readonly cleared: Set<Node>;
  /** Whether a URN led to updates in place, or to something worse. A large component is then opened only once. */
  readonly traced: Map<string, boolean>;
}

interface Waiting {
  readonly node: Node;
  readonly keys: readonly string[];
  readonly judge: () => Asking<readonly Loss[]>;
}

const unknownKeys = ({ inputs }: Proposed): string[] =>
  Object.keys(inputs).filter((key) => holds(inputs[key], UNKNOWN));

/**
 * Leaves to the update a replacement that hangs on an unknown value, if that value comes only from resources that are
 * updated in place. The update knows the value, and is judged before the resource's step.
 */
export class Unknowns {
  readonly #waiting = new Map<Deployed | undefined, Waiting>();
  readonly #decided = new Map<Deployed, "same" | "update" | undefined>();
  readonly #deployedGraph: Graph;

  constructor(
    private readonly world: World,
    private readonly steps: ReadonlyMap<string, Step>,
    stepOf: ReadonlyMap<Deployed, Step>,
  ) {
    const { stack } = world;
    const opened = (resource: Deployed): Deployed[] =>
      resource.custom ? [resource] : stack.childrenOf(resource).flatMap(opened);
    const find = (urn: string): (Node | undefined)[] => {
      const source = stack.get(urn);
      if (source?.external) return [];
      // A component's children may still be on their way. The end of the preview sees them all.
      return source?.custom === false
        ? opened(source).flatMap((child) => stepOf.get(child) ?? [])
        : [source && stepOf.get(source)];
    };
    this.#deployedGraph = {
      cleared: new Set(),
      traced: new Map(),
      find,
      sources: ({ deployed }, key) => deployed?.propertyDependencies[key] ?? [],
    };
  }

  isWaiting(resource: Deployed | undefined): boolean {
    return this.#waiting.has(resource);
  }

  /** Whether the inputs under `keys` can wait. If the end of the preview shows otherwise, `judge` is called then. */
  *defer(node: Node, keys: readonly string[], judge: Waiting["judge"]): Asking<boolean> {
    const { preview, sealed } = this.world.start;
    // The update will have nothing to compare the value with.
    const isSealed =
      sealed && keys.some((key) => holds(node.deployed?.inputs[key === "stringData" ? "data" : key], MASKED));
    const canWait = preview && !isSealed && (yield* this.#trace(node, keys, this.#deployedGraph));
    if (canWait) this.#waiting.set(node.deployed, { node, keys, judge });
    return canWait;
  }

  /** The state tells only where a value used to come from. This checks each again, against the program's own dependencies. */
  *overdue(settled: ReadonlyMap<string, Settled>): Asking<Loss[]> {
    const children = once(() => indexBy(this.steps.values(), ({ proposed }) => [proposed.parent]));
    const opened = (step: Step): Step[] =>
      step.deployed?.custom === false ? (children().get(step.proposed.urn) ?? []).flatMap(opened) : [step];
    const find = (urn: string): (Node | undefined)[] => {
      const step = this.steps.get(urn);
      return step ? opened(step) : this.world.stack.get(urn)?.external ? [] : [undefined];
    };
    const graph: Graph = {
      cleared: new Set(),
      traced: new Map(),
      find,
      sources: ({ proposed }, key) => settled.get(proposed.urn)?.propertyDependencies?.[key] ?? [],
    };
    const losses: Loss[] = [];
    for (const { node, keys, judge } of this.#waiting.values()) {
      if (!(yield* this.#trace(node, keys, graph))) losses.push(...(yield* judge()));
    }
    return losses;
  }

  /** Walks back from an unknown input. Each resource on the way must owe its unknown values to one that changes in place. */
  *#trace(start: Node, keys: readonly string[], graph: Graph): Asking<boolean> {
    const reached = new Map([[start, keys]]);
    const updated = new Set<string>();
    for (const [node, unknown] of reached) {
      const { provider } = node.proposed;
      const byProvider = provider && holds(provider.inputs, UNKNOWN) ? [provider.urn] : [];
      for (const urns of [byProvider, ...unknown.map((key) => graph.sources(node, key))]) {
        let isExplained = urns === byProvider;
        for (const urn of urns) {
          if (graph.traced.get(urn) === false) return false;
          const sources = graph.traced.has(urn) ? [] : urns === byProvider ? [this.steps.get(urn)] : graph.find(urn);
          for (const source of sources) {
            const op = source?.deployed && (yield* this.#inPlace(source.deployed, source.proposed));
            if (source && !op) graph.traced.set(urn, false);
            if (!source || !op) return false;
            if (op === "update") updated.add(urn);
            if (op === "update" && !graph.cleared.has(source) && !reached.has(source))
              reached.set(source, unknownKeys(source.proposed));
          }
          isExplained ||= updated.has(urn) || graph.traced.has(urn);
        }
        if (!isExplained) return false;
      }
    }
    for (const node of reached.keys()) graph.cleared.add(node);
    for (const urn of updated) graph.traced.set(urn, true);
    return true;
  }

  *#inPlace(old: Deployed, next: Proposed): Asking<"same" | "update" | undefined> {
    if (old.pendingReplacement || this.world.replaced.covers(old, "may")) return undefined;
    if (this.#waiting.has(old)) return "update";
    if (!this.#decided.has(old)) this.#decided.set(old, yield* decideInPlace(old, next, this.world));
    return this.#decided.get(old);
  }
}

/** The unknown inputs behind these fields. Nothing, if one of them is in doubt for another cause. */
export function inputsBehind(paths: readonly string[], proposed: Proposed): string[] | undefined {
  const unknown = unknownKeys(proposed);
  const behind = paths.map((path) => {
    const [key = ""] = path.split(/[.[]/, 1);
    const own = unknown.filter((each) => key === "" || each === key || (key === "data" && each === "stringData"));
    const isDefault = /^(metadata\.)?namespace$/.test(path) && proposed.provider?.inputs.namespace === UNKNOWN;
    return own.length || isDefault ? own : undefined;
  });
  return behind.includes(undefined) ? undefined : [...new Set(behind.flatMap((keys) => keys ?? []))];
}
