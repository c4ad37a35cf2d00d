import { append } from "../model/collections";
import type { Provider } from "../model/resources";
import type { Clusters } from "./clusters";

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
    for (const mark of [ALL, ...(this.clusters.marks(provider) ?? [ANYWHERE])]) append(byMark, mark, entry);
  }

  /** In the order of adding, the items that can be on the cluster of one of these providers. With none, all of them. */
  get(name: string, ...providers: (Provider | undefined)[]): Item[] {
    const byMark = this.#byName.get(name);
    if (!byMark) return [];
    const marks = providers.length ? providers.flatMap((provider) => this.clusters.marks(provider) ?? ALL) : [ALL];
    const entries = new Set([...marks, ANYWHERE].flatMap((mark) => byMark.get(mark) ?? []));
    return [...entries].sort((a, b) => a.order - b.order).map(({ item }) => item);
  }
}
