// Tells whether a cluster is the one that the state describes, from a few of the state's own objects.
import { CLAIM, NAMESPACE, RELEASE } from "../kubernetes/kinds";
import { textAt } from "../kubernetes/live-objects";
import type { ObjectName } from "../kubernetes/objects";
import { isSameRelease, statedRevision } from "../kubernetes/release-identity";
import { together, type Asking } from "../model/asking";
import { indexBy } from "../model/collections";
import type { Deployed } from "../model/resources";
import type { KnownObject } from "./inventory";
import type { LiveCluster } from "./live-cluster";
import type { OtherManagers } from "./other-managers";

const MOST_SAMPLES = 5;
/** Those that are least often made again by hand come first. A Release has no UID, and comes last. */
const RANKS: ReadonlyMap<string, number> = new Map([
  [NAMESPACE, 0],
  [CLAIM, 1],
  [RELEASE, 3],
]);
const USUAL_RANK = 2;
/** These go by themselves, so their absence shows nothing. */
const SHORT_LIVED = ["batch/Job", "/Pod", "/Event", "certificates.k8s.io/CertificateSigningRequest"];

export type Sample = KnownObject & { readonly ref: ObjectName };

export interface Comparison {
  readonly object: Sample;
  /** `remade` is another object that may have been made again by hand. `older` and `foreign` ones cannot have been. */
  readonly found: "same" | "missing" | "remade" | "older" | "foreign" | "unsure" | "unanswered";
  /** What tells the live one from any other. */
  readonly identity?: string;
}

export interface ClusterMatch {
  /** `unsure`: it answered, and the state has too little to tell by. */
  readonly is: "same" | "another" | "unsure" | "unanswered";
  readonly differing: readonly Comparison[];
}

const statedUid = ({ outputs }: Deployed): string => textAt(outputs, "metadata", "uid");
const statedBirth = ({ outputs }: Deployed): number => Date.parse(textAt(outputs, "metadata", "creationTimestamp"));

/** The objects that tell most, spread over the namespaces. One that was updated lately may have been so on the wrong cluster. */
export function samplesAmong(objects: readonly KnownObject[]): Sample[] {
  const rank = ({ ref }: Sample): number => RANKS.get(ref.groupKind) ?? USUAL_RANK;
  const age = ({ resource }: Sample): string => `${resource.modified ?? ""} ${resource.urn}`;
  const ranked = objects.filter(canTell).sort((a, b) => rank(a) - rank(b) || (age(a) < age(b) ? -1 : 1));
  const places = [...indexBy(ranked, ({ ref }) => [ref.groupKind === NAMESPACE ? ref.name : ref.namespace]).values()];
  const samples: Sample[] = [];
  for (let turn = 0; turn < MOST_SAMPLES; turn++)
    for (const place of places.slice(0, MOST_SAMPLES)) samples.push(...place.slice(turn, turn + 1));
  return samples.slice(0, MOST_SAMPLES);
}

function canTell(object: KnownObject): object is Sample {
  const { ref, resource } = object;
  if (!ref || SHORT_LIVED.includes(ref.groupKind)) return false;
  return ref.groupKind === RELEASE ? statedRevision(resource) !== undefined : statedUid(resource) !== "";
}

/** On the right cluster the first sample settles it, with one request. */
export function* matchCluster(
  [first, ...rest]: readonly Sample[],
  cluster: LiveCluster,
  managers: OtherManagers,
): Asking<ClusterMatch> {
  if (!first) return { is: "unanswered", differing: [] };
  const compared = [yield* compare(first, cluster, managers)];
  if (compared[0]?.found !== "same")
    compared.push(...(yield* together(rest.map((each) => compare(each, cluster, managers)))));
  const those = (...results: Comparison["found"][]): Comparison[] =>
    compared.filter(({ found }) => results.includes(found));
  const differing = those("missing", "remade", "older", "foreign");

  // A UID is on one cluster only. Where both show, an earlier run has gone to the wrong one.
  const same = those("same").length;
  if (same) return { is: same > those("older").length ? "same" : "another", differing };
  const [only, second] = differing;
  if (!only) return { is: those("unsure").length ? "unsure" : "unanswered", differing };
  const isAnother = second || those("older", "foreign").length || (yield* isYoungerThan(only.object, cluster));
  return { is: isAnother ? "another" : "unsure", differing };
}

function* compare(object: Sample, cluster: LiveCluster, managers: OtherManagers): Asking<Comparison> {
  if (object.ref.groupKind === RELEASE) return yield* compareRelease(object, cluster);
  const { groupKind, namespace, name } = object.ref;
  const live = yield* cluster.ask("object", { groupKind, namespace, name, whole: false });
  if (live === null) return { object, found: "missing" };
  if (!live?.uid) return { object, found: "unanswered" };
  const identity = live.uid;
  if (identity === statedUid(object.resource)) return { object, found: "same", identity };
  if (Date.parse(live.created) < statedBirth(object.resource)) return { object, found: "older", identity };
  return { object, found: managers.besides(object, live) ? "foreign" : "remade", identity };
}

export function* compareRelease(object: Sample, cluster: LiveCluster): Asking<Comparison> {
  const { namespace = "", name } = object.ref;
  const revision = statedRevision(object.resource);
  const record =
    revision === undefined ? undefined : yield* cluster.ask("releaseRevision", { namespace, name, revision });
  if (!record) return { object, found: record === null ? "missing" : "unanswered" };
  const isSame = isSameRelease(object.resource, record);
  if (isSame === undefined) return { object, found: "unsure" };
  return { object, found: isSame ? "same" : "foreign", identity: record.firstDeployed };
}

/** A cluster that was made after an object never held it. */
function* isYoungerThan({ resource }: Sample, cluster: LiveCluster): Asking<boolean> {
  const born = statedBirth(resource) || Date.parse(resource.created ?? "");
  if (!born) return false;
  const system = yield* cluster.ask("object", { groupKind: NAMESPACE, name: "kube-system" });
  return Date.parse(system?.created ?? "") > born;
}
