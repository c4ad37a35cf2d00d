import type { SharedObject } from "../losses/loss";
import { indexBy } from "../model/collections";
import type { WholeLoss } from "./casualties";

export function isMove(loss: WholeLoss): loss is WholeLoss<SharedObject> {
  return loss.is === "shared-object" && loss.move !== undefined;
}

/** One loss for each new parent that several resources move to. Each of their own losses is a part of it. */
export function mergedMoves(losses: readonly WholeLoss[]): WholeLoss<SharedObject>[] {
  const groups = indexBy(losses.filter(isMove), ({ move }) => [JSON.stringify(move?.facts)]);
  return [...groups.values()].flatMap((members) => {
    const [first] = members;
    const moved = new Map(members.map(({ holder, newcomer }) => [holder, { holder, newcomer }]));
    if (!first?.move || moved.size < 2) return [];
    const all = members.flatMap(({ casualties }) => casualties);
    // An object that moves with its Namespace stands below that.
    const ordered = [...all.filter(({ within }) => !within), ...all.filter(({ within }) => within)];
    const casualties = [...new Map(ordered.map((each) => [each.object, each])).values()];
    return { ...first, key: first.move, partOf: [], moved: [...moved.values()], casualties };
  });
}
