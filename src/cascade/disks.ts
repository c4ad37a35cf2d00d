import { CLAIM, VOLUME } from "../kubernetes/kinds";
import { textAt } from "../kubernetes/live-objects";
import { diskFate } from "../kubernetes/volumes";
import { together, type Asking } from "../model/asking";
import type { LiveObject } from "../model/cluster-questions";
import { indexBy } from "../model/collections";
import { valueAt } from "../model/values";
import type { Casualty } from "./casualties";
import type { KnownObject } from "../inventory/inventory";
import type { LiveObjects } from "../inventory/live-objects";

export type Disk = Pick<Casualty, "size" | "disk">;

/** What claims and volumes are worth, as the cluster tells. */
export class Disks {
  /** The volumes that this run has set to `Delete`, by the key of each. */
  readonly #setToDelete = new Set<string>();
  readonly #known = new Map<KnownObject, Disk>();

  constructor(private readonly live: LiveObjects) {}

  setToDelete(volume: KnownObject): void {
    this.#setToDelete.add(this.live.keyOf(volume));
  }

  of(object: KnownObject): Disk | undefined {
    return this.#known.get(object);
  }

  *load(objects: Iterable<KnownObject>): Asking<void> {
    const stores = [...objects].filter(({ ref }) => ref?.groupKind === CLAIM || ref?.groupKind === VOLUME);
    yield* this.#fetch(stores);
    const volumes = new Map(stores.map((object) => [object, this.#volumeOf(object)]));
    yield* this.#fetch([...volumes.values()].flatMap((volume) => volume ?? []));
    for (const [object, volume] of volumes) {
      const own = this.live.seen.get(object);
      const bound = volume && this.live.seen.get(volume);
      const isFlipped = volume && this.#setToDelete.has(this.live.keyOf(volume));
      this.#known.set(object, { size: sizeOf(own, bound), disk: isFlipped ? "deleted" : diskFate(bound?.spec) });
    }
  }

  #volumeOf(object: KnownObject): KnownObject | undefined {
    if (object.ref?.groupKind === VOLUME) return object;
    const name = textAt(this.live.seen.get(object)?.spec, "volumeName");
    const kind = { group: "", version: "v1", kind: "PersistentVolume", groupKind: VOLUME };
    return name ? this.live.object({ ...kind, namespace: undefined, name }, object) : undefined;
  }

  *#fetch(objects: readonly KnownObject[]): Asking<void> {
    const { live } = this;
    const groups = indexBy(objects, (object) =>
      live.seen.get(object)?.spec ? [] : [live.keyOf(object, `${object.kind} ${object.ref?.namespace}`)],
    );
    function* fetch(group: readonly KnownObject[]): Asking<void> {
      const [first] = group;
      if (!first?.ref) return;
      const names = group.map(({ name }) => name);
      const found = yield* live.clusterOf(first).lookUp({ ...first.ref, whole: true }, names);
      for (const [index, object] of group.entries()) if (found[index]) live.seen.set(object, found[index]);
    }
    yield* together([...groups.values()].map(fetch));
  }
}

function sizeOf(claim: LiveObject | undefined, volume: LiveObject | undefined): string | undefined {
  const sizes = [
    valueAt(volume?.spec, "capacity"),
    valueAt(claim?.status, "capacity"),
    valueAt(claim?.spec, "resources", "requests"),
  ];
  return sizes.map((each) => textAt(each, "storage")).find((size) => /^[\d.]{1,20}[a-zA-Z]{0,2}$/.test(size));
}
