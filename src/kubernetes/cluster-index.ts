import { append } from "../model/collections";
import type { Provider } from "../model/resources";
import { isRendering, type Clusters } from "./clusters";

interface Entry<Item> {
  readonly item: Item;
  readonly order: number;
}

/** Stands for every cluster. */
const ALL = "all";
/** Stands for a provider whose cluster cannot be told. */
const ANYWHERE = "anywhere";

/** Items by name and by cluster. The clusters of a fleet hold the same names, and a look-up must not visit them all. */
export class ClusterIndex<Item> {
  readonly #byName = new Map<string, Map<string, Entry<Item>[]>>();
  #size = 0;

  constructor(private readonly clusters: Clusters) {}

  add(name: string, provider: Provider | undefined, item: Item): void {
    const byMark = this.#byName.get(name) ?? new Map<string, Entry<Item>[]>();
    this.#byName.set(name, byMark);
    const entry = { item, order: this.#size++ };
    const marks = [ALL, ...this.clusters.marks(provider), ...(this.#isLocated(provider) ? [] : [ANYWHERE])];
    for (const mark of marks) append(byMark, mark, entry);
  }

  /** The items that can be on the cluster of one of these providers. With none, all of them. */
  get(name: string, ...providers: (Provider | undefined)[]): Item[] {
    const isNarrow = providers.length > 0 && providers.every((provider) => this.#isLocated(provider));
    return this.#marked(name, isNarrow ? [...providers.flatMap(this.clusters.marks), ANYWHERE] : [ALL]);
  }

  /** Fewer items, for a caller that wants only those that are surely there. It must still compare them. */
  likely(name: string, ...providers: (Provider | undefined)[]): Item[] {
    return this.#marked(name, providers.flatMap(this.clusters.marks));
  }

  #isLocated(provider: Provider | undefined): boolean {
    return provider !== undefined && (isRendering(provider) || this.clusters.server(provider) !== undefined);
  }

  /** In the order of adding. */
  #marked(name: string, marks: readonly string[]): Item[] {
    const byMark = this.#byName.get(name);
    if (!byMark) return [];
    const entries = new Set(marks.flatMap((mark) => byMark.get(mark) ?? []));
    return [...entries].sort((a, b) => a.order - b.order).map(({ item }) => item);
  }
}
