import semver from "semver";

/** A version or a range of them. With neither `version` nor `range`, it cannot be compared. */
export interface Spec {
  /** The version, or the range as written, or a stand-in where that may hold a credential. */
  readonly text: string;
  readonly version?: string | undefined;
  /** In the syntax of npm. */
  readonly range?: string | undefined;
}

export const ANY: Spec = { text: "any", range: "*" };
export const ELSEWHERE: Spec = { text: "a URL or path" };
const PRINTABLE = /^[\w .,*^~<>=!|+[\](){}$-]{1,100}$/;
const PRERELEASES: Readonly<Record<string, string>> = { a: "alpha", b: "beta", c: "rc" };

function spec(text: string, range: string | undefined): Spec {
  if (!PRINTABLE.test(text)) return ELSEWHERE;
  if (range === undefined || semver.validRange(range) === null) return { text };
  const version = semver.valid(range.replace(/^=/, "")) ?? undefined;
  return { text: version ?? text, range, version };
}

export function npmSpec(text: string): Spec {
  if (text.startsWith("catalog:")) return { text: "a catalog entry that was not found" };
  return ["", "latest"].includes(text.trim()) ? ANY : spec(text.trim(), text.trim());
}

/** One version in the spelling of Python, NuGet or Maven, as semver. */
function toSemver(text: string): string | undefined {
  if (!PRINTABLE.test(text)) return undefined;
  const match =
    /^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:\.0)?(?:[._-]?(alpha|beta|rc|dev|a|b|c)[._-]?(\d*))?(?:\.post\d+)?(?:\+.*)?$/i.exec(
      text,
    );
  if (!match) return semver.valid(text) ?? undefined;
  const [, major, minor = "0", patch = "0", stage = "", count] = match;
  const prerelease =
    stage && `-${PRERELEASES[stage.toLowerCase()] ?? stage.toLowerCase()}${count ? `.${Number(count)}` : ""}`;
  return (
    semver.valid(text) ?? semver.valid(`${Number(major)}.${Number(minor)}.${Number(patch)}${prerelease}`) ?? undefined
  );
}

export function exactSpec(text: string): Spec {
  return spec(text, toSemver(text));
}

/** A specifier of PEP 440, or one of Poetry's, which adds `^`, `~` and `||`. */
export function pythonSpec(written: string): Spec {
  const text = written.replace(/\s+/g, " ").trim();
  if (text === "" || text === "*") return ANY;
  if (!PRINTABLE.test(text)) return ELSEWHERE;
  const alternatives = text.split(/\|\|?/).map((part) =>
    part
      .replace(/([<>=!~^]) /g, "$1")
      .split(/[, ]+/)
      .filter(Boolean)
      .map(pythonClause),
  );
  if (alternatives.flat().includes(undefined)) return { text };
  return spec(text, alternatives.map((clauses) => clauses.filter(Boolean).join(" ") || "*").join(" || "));
}

function pythonClause(clause: string): string | undefined {
  const [, operator = "", operand = ""] = /^(===?|~=|!=|[<>]=?|[~^])?(.*)$/.exec(clause) ?? [];
  // Semver has no "not", and one missing release hardly changes which way a range points.
  if (operator === "!=") return "";
  if (operand.endsWith(".*")) return operator.startsWith("=") || !operator ? operand : operator + operand;
  const version = toSemver(operand);
  if (!version) return undefined;
  if (operator === "~=")
    return /^\d+\.\d+\.\d/.test(operand) ? `~${version}` : `>=${version} <${semver.major(version) + 1}.0.0`;
  if (operator === "~" && /^\d+$/.test(operand)) return `^${version}`;
  return operator.startsWith("=") ? version : operator + version;
}

/** A version of NuGet, Maven or Gradle: one number, an interval such as `[4.0,5.0)`, or a wildcard such as `4.*` and `4.+`. */
export function intervalSpec(written: string): Spec {
  const text = written.trim();
  if (!PRINTABLE.test(text)) return text ? ELSEWHERE : { text: "no version" };
  if (/^(\+|\*(-\*)?|latest\.\w+|LATEST|RELEASE)$/.test(text)) return spec(text, "*");
  const wildcard = /^(\d+(?:\.\d+)?)\.[*+](?:-\*)?$/.exec(text);
  if (wildcard) return spec(text, `${wildcard[1]}.x`);
  const interval = /^([[(\]]) *([^, ]*) *, *([^, ]*) *([[)\]])$/.exec(text);
  if (!interval) return spec(text, toSemver(text.replace(/^\[(.*)\]$|!!$/, "$1")));
  const [, open, low = "", high = "", close] = interval;
  if ([low, high].some((bound) => bound && !toSemver(bound))) return { text };
  const bounds = [
    low && `${open === "[" ? ">=" : ">"}${toSemver(low)}`,
    high && `${close === "]" ? "<=" : "<"}${toSemver(high)}`,
  ];
  return spec(text, bounds.filter(Boolean).join(" ") || "*");
}

/** Whether `wanted` allows `version`. What cannot be compared allows anything. */
export function admits(wanted: Spec, version: string): boolean {
  return wanted.range === undefined || semver.satisfies(version, wanted.range, { includePrerelease: true });
}

/** Whether all that `next` allows is lower than `version`. */
export function isBelow(next: Spec, version: string): boolean {
  if (next.version) return semver.lt(next.version, version);
  return next.range !== undefined && !semver.intersects(next.range, `>=${version}`, { includePrerelease: true });
}

export function lowestOf(wanted: Spec): string | undefined {
  return wanted.range === undefined ? undefined : semver.minVersion(wanted.range)?.version;
}

/** Sorts from lowest to highest, with what has no version first. */
export function byVersion(a: Pick<Spec, "version">, b: Pick<Spec, "version">): number {
  return semver.compare(a.version ?? "0.0.0-0", b.version ?? "0.0.0-0");
}
