import { CLAIM, VOLUME } from "../../kubernetes/kinds";
import { textAt } from "../../kubernetes/live-objects";
import { diskFate } from "../../kubernetes/volumes";
import { together, type Asking } from "../../model/asking";
import type { LiveObject } from "../../model/cluster-questions";
import { indexBy } from "../../model/collections";
import { valueAt } from "../../model/values";
import type { Casualty } from "../casualties";
import type { Thing } from "../inventory";
import type { Sightings } from "./sightings";

export type Disk = Pick<Casualty, "size" | "disk">;

/** What claims and volumes are worth, as the cluster tells. */
export class Disks {
  /** The volumes that this run has set to `Delete`, by the key of each. */
  readonly flipped = new Set<string>();
  readonly #known = new Map<Thing, Disk>();

  constructor(private readonly seen: Sightings) {}

  of(thing: Thing): Disk | undefined {
    return this.#known.get(thing);
  }

  *load(things: Iterable<Thing>): Asking<void> {
    const stores = [...things].filter(({ object }) => object?.groupKind === CLAIM || object?.groupKind === VOLUME);
    yield* this.#fetch(stores);
    const volumes = new Map(stores.map((thing) => [thing, this.#volumeOf(thing)]));
    yield* this.#fetch([...volumes.values()].flatMap((volume) => volume ?? []));
    for (const [thing, volume] of volumes) {
      const [own, live] = [this.seen.live.get(thing), volume && this.seen.live.get(volume)];
      const isFlipped = volume && this.flipped.has(this.seen.keyOf(volume));
      this.#known.set(thing, { size: sizeOf(own, live), disk: isFlipped ? "deleted" : diskFate(live?.spec) });
    }
  }

  #volumeOf(thing: Thing): Thing | undefined {
    if (thing.object?.groupKind === VOLUME) return thing;
    const name = textAt(this.seen.live.get(thing)?.spec, "volumeName");
    const kind = { group: "", version: "v1", kind: "PersistentVolume", groupKind: VOLUME };
    return name ? this.seen.thing({ ...kind, namespace: undefined, name }, thing) : undefined;
  }

  *#fetch(things: readonly Thing[]): Asking<void> {
    const { seen } = this;
    const groups = indexBy(things, (thing) =>
      seen.live.get(thing)?.spec ? [] : [seen.keyOf(thing, `${thing.kind} ${thing.object?.namespace}`)],
    );
    function* fetch(group: readonly Thing[]): Asking<void> {
      const [first] = group;
      if (!first?.object) return;
      const names = group.map(({ name }) => name);
      const objects = yield* seen.clusterOf(first).lookUp({ ...first.object, whole: true }, names);
      for (const [index, thing] of group.entries()) if (objects[index]) seen.live.set(thing, objects[index]);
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
