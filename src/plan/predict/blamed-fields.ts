// Turns the paths that the engine or a cloud's provider blames for a replacement into reasons.
import { differences, same, type Difference } from "../../model/difference";
import { contains, overlaps, parsePath, parsePaths, type Path } from "../../model/paths";
import type { Deployed, Proposed } from "../../model/resources";
import { holds, UNKNOWN } from "../../model/values";
import { reason } from "./field-reasons";
import type { Reason } from "../plan";

/** A reply can list any number of paths, and each is set beside every other. */
const MOST_BLAMED = 200;

/** `tabled` is what the tables foresee. Their words are kept for each field that is blamed. */
export function blamedFields(
  old: Deployed,
  next: Proposed,
  keys: readonly string[],
  tabled: readonly Reason[],
): Reason[] {
  const paths = parsePaths(keys.toSorted().slice(0, MOST_BLAMED));
  const deepest = paths.filter((path) => !paths.some((other) => other.length > path.length && contains(path, other)));
  const isAbout = (path: Path, each: Reason): boolean => {
    const field = parsePath(each.path) ?? [];
    return overlaps(field, path) || overlaps(path, field);
  };
  const edits = differences(old.inputs, next.inputs).filter(({ path }) => !path.includes("__defaults"));
  const confirmed = tabled.filter((each) => deepest.some((path) => isAbout(path, each)));
  const untabled = deepest.filter((path) => !tabled.some((each) => isAbout(path, each)));
  const found = [...confirmed, ...untabled.flatMap((path) => reasonsAt(path, edits, old, next))];
  return found.length ? found : [byProvider("", next)];
}

/** A plugin's words can quote a secret, so only what the resource itself spells is named. */
function reasonsAt(blamed: Path, edits: readonly Difference[], old: Deployed, next: Proposed): Reason[] {
  const [key = ""] = blamed;
  // A provider numbers the items of a set in its own way, so a deep path can miss the edit.
  const rule = [blamed, [key]].find((each) => edits.some(({ path }) => overlaps(each, path)));
  if (rule) {
    const depth = old.conceals([key]) ? 1 : rule.length;
    return edits
      .filter(({ path }) => overlaps(rule, path))
      .map((edit) => ({
        ...reason("input", edit.path.slice(0, depth), edit, !old.isSecretAt([key])),
        // Any type can be guarded, and who knows what its plain fields hold.
        from: undefined,
        to: undefined,
      }));
  }
  if (![old.inputs, old.outputs].some((side) => Object.hasOwn(side, key))) return [];
  const hasDrifted = key in old.inputs && key in old.outputs && !same(old.inputs[key], old.outputs[key]);
  return [{ ...byProvider(`${key}`, next), ...(hasDrifted && { source: "drift", certain: true }) }];
}

function byProvider(path: string, next: Proposed): Reason {
  return { source: "provider", path, certain: !holds(next.inputs, UNKNOWN) };
}
