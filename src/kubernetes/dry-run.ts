import { same } from "../model/difference";
import type { Deployed, Proposed } from "../model/resources";
import { isRecord, knownText, valueAt, type Properties } from "../model/values";
import { RELEASE } from "./kinds";
import { appliesServerSide } from "./lifecycle";
import { kindOf } from "./objects";

const MANAGER_PREFIX = "pulumi-kubernetes-";

export interface Preview {
  readonly env: NodeJS.ProcessEnv;
  /** A refresh may have found the object gone, and then its create replaces nothing. */
  readonly refreshes: boolean;
}

/** Whether a deployed resource's outputs in a preview are those of a create. Its inputs must all be known. */
export function previewedAsCreate(
  old: Deployed,
  next: Proposed,
  outputs: Properties,
  { env, refreshes }: Preview,
): boolean {
  // A previewed create has no `status`, while an update keeps it.
  if (isRecord(outputs.status)) return false;
  const hadStatus = isRecord(old.outputs.status);
  if (kindOf(old)?.groupKind === RELEASE) {
    // A Release loses its status in an update too. But only a create draws it a new auto-name.
    const isRenamed =
      knownText(outputs.name) !== undefined && outputs.name !== next.inputs.name && outputs.name !== old.outputs.name;
    return hadStatus && !refreshes && outputs.name !== undefined && (isRenamed || same(old.inputs, next.inputs));
  }
  const [oldUid, uid] = [old.outputs, outputs].map((each) => knownText(valueAt(each, "metadata", "uid")));
  if (outputs.metadata === undefined || oldUid === undefined) return false;
  // The dry run of a create onto a live object returns its UID.
  if (uid === oldUid) return hadStatus || (!refreshes && gainsManager(old, next, outputs));
  if (refreshes) return false;
  // With no UID there was no dry run. That is so for an update too, where the API server forbids it, as to a read-only user.
  if (uid === undefined) return same(old.inputs, next.inputs) || (hadStatus && !appliesServerSide(next.provider, env));
  return hadStatus || gainsManager(old, next, outputs);
}

/** Whether a deployed resource's outputs in a preview rule out a create. */
export function previewedAsKept(old: Deployed, next: Proposed, outputs: Properties): boolean {
  // A cloud resource gets its ID when it is made.
  if (!kindOf(old)) return old.id !== "" && outputs.id === old.id;
  if (isRecord(outputs.status) || isRecord(old.outputs.status)) return isRecord(outputs.status);
  const [oldUid, uid] = [old.outputs, outputs].map((each) => knownText(valueAt(each, "metadata", "uid")));
  const namesItsManager = valueAt(next.inputs, "metadata", "annotations", "pulumi.com/patchFieldManager") !== undefined;
  return uid !== undefined && uid === oldUid && !namesItsManager && gainedManagers(old, outputs)?.length === 0;
}

/** The provider's field managers that a dry run added. Nothing, if the state lists none to compare with. */
function gainedManagers(old: Deployed, outputs: Properties): Properties[] | undefined {
  const managersOf = (each: Properties): Properties[] =>
    [valueAt(each, "metadata", "managedFields")].flat().filter(isRecord);
  const known = new Set(managersOf(old.outputs).map(({ manager }) => manager));
  const isGained = ({ manager }: Properties): boolean =>
    !known.has(manager) && knownText(manager)?.startsWith(MANAGER_PREFIX) === true;
  return known.size ? managersOf(outputs).filter(isGained) : undefined;
}

/** Each create applies the whole object under a new field manager. A Patch has a manager of its own too, but owns only a part. */
function gainsManager(old: Deployed, next: Proposed, outputs: Properties): boolean {
  const gained = gainedManagers(old, outputs) ?? [];
  const body = next.inputs.spec === undefined ? "data" : "spec";
  const fields = isRecord(next.inputs[body]) ? Object.keys(next.inputs[body]) : [];
  return (
    fields.length > 0 &&
    gained.some(({ fieldsV1 }) => fields.every((field) => valueAt(fieldsV1, `f:${body}`, `f:${field}`) !== undefined))
  );
}
