import { knownText, MASKED, UNKNOWN, valueAt, type Properties, type Value } from "../model/values";
import { listOf } from "./live-objects";
import { objectKind, type ObjectName } from "./objects";

export const STATEFUL_SET = "apps/StatefulSet";
/** More pods than one StatefulSet has in practice. It bounds the work for a mistyped count. */
const MOST_PODS = 5000;
const RETENTION = "persistentVolumeClaimRetentionPolicy";

/** Claims in the StatefulSet's namespace, worked out from its `spec` alone. */
export interface TakenClaims {
  readonly names: readonly string[];
  /** False, if a value that decides is not known yet. */
  readonly certain: boolean;
}

const NONE: TakenClaims = { names: [], certain: true };

/** The claims that go when the StatefulSet `name`, deployed with `spec`, is deleted. */
export function claimsTakenByDeletion(name: string, spec: Value | undefined): TakenClaims {
  const policy = retention(spec, "whenDeleted");
  if (policy !== "Delete" && !isHidden(policy)) return NONE;
  return { names: claimNames(name, spec, ordinalsOf(spec)), certain: !isHidden(policy) };
}

/** The claims that go when its spec is updated in place. The new retention policy decides: both arrive together. */
export function claimsTakenByScaling(name: string, before: Value | undefined, after: Value | undefined): TakenClaims {
  const policy = retention(after, "whenScaled");
  if (policy !== "Delete" && !isHidden(policy)) return NONE;
  const names = claimNames(name, before, droppedOrdinals(before, after));
  return names.length ? { names, certain: rangeOf(after) !== undefined && !isHidden(policy) } : NONE;
}

export function droppedOrdinals(before: Value | undefined, after: Value | undefined): number[] {
  const range = rangeOf(after);
  return ordinalsOf(before).filter((ordinal) => !range || ordinal < range.start || ordinal >= range.end);
}

/** The fields that decide a scale-down, once `after` is applied in place of `before`. One that neither names stays as it is. */
export function scaleAfterApply(
  current: Value | undefined,
  before: Value | undefined,
  after: Value | undefined,
): Properties {
  const field = (...path: string[]): Value | undefined =>
    valueAt(after, ...path) ?? (valueAt(before, ...path) === undefined ? valueAt(current, ...path) : undefined);
  return {
    replicas: field("replicas"),
    ordinals: { start: field("ordinals", "start") },
    [RETENTION]: { whenScaled: field(RETENTION, "whenScaled") },
  };
}

export function retention(spec: Value | undefined, when: "whenDeleted" | "whenScaled"): Value | undefined {
  return valueAt(spec, RETENTION, when);
}

function isHidden(value: Value | undefined): boolean {
  return value === UNKNOWN || value === MASKED;
}

/** The ordinals of its pods. Nothing, if they are not known. */
export function rangeOf(spec: Value | undefined): { start: number; end: number } | undefined {
  const start = Number(valueAt(spec, "ordinals", "start") ?? 0);
  const replicas = Number(valueAt(spec, "replicas") ?? 1);
  return Number.isInteger(start + replicas) ? { start, end: start + replicas } : undefined;
}

function ordinalsOf(spec: Value | undefined): number[] {
  const { start, end } = rangeOf(spec) ?? { start: 0, end: 1 };
  return Array.from({ length: Math.min(end - start, MOST_PODS) }, (_, index) => start + index);
}

function claimNames(name: string, spec: Value | undefined, ordinals: readonly number[]): string[] {
  return templatesOf(spec).flatMap((template) => ordinals.map((ordinal) => `${template}-${name}-${ordinal}`));
}

export function templatesOf(spec: Value | undefined): string[] {
  return listOf(valueAt(spec, "volumeClaimTemplates")).flatMap(
    (each) => knownText(valueAt(each, "metadata", "name")) ?? [],
  );
}

/** Each way to read a claim's name as `template-set-ordinal`, the longest name for the StatefulSet first. */
export function setNamesOfClaim(claim: string): { template: string; set: string }[] {
  const words = /^(.*)-\d+$/.exec(claim)?.[1]?.split("-") ?? [];
  return words
    .slice(1)
    .map((_, at) => ({ template: words.slice(0, at + 1).join("-"), set: words.slice(at + 1).join("-") }));
}

export function claimNamed(name: string, namespace: string | undefined): ObjectName {
  return { ...objectKind("", "v1", "PersistentVolumeClaim"), namespace, name };
}
