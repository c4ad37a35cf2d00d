import semver from "semver";
import { substituteFor } from "../kubernetes/withdrawn";
import { list } from "../model/words";
import { shown, shownPlace } from "./files";
import { CORE, distinct } from "./names";
import type { ProviderView } from "./providers";
import type { Finding } from "./report";
import { commandLine } from "./shell";
import type { Copy, Fix, Place, Sighting, Survey } from "./types";
import { admits, byVersion, isBelow, lowestOf } from "./versions";

interface Case {
  readonly view: ProviderView;
  readonly survey: Survey;
  readonly isStackRead: boolean;
}

/** A finding, before it is given its provider. Unless it says otherwise, it is a warning. */
interface Trouble {
  readonly kind: Finding["kind"];
  readonly level?: Finding["level"];
  readonly message: string;
  readonly details?: readonly (string | false | undefined)[];
  readonly place?: Place | undefined;
  readonly fix?: Fix | undefined;
}

export function finding(trouble: Trouble, provider: string | null = null): Finding {
  const { kind, level = "warning", message, place, fix = {} } = trouble;
  const details = trouble.details?.filter((line) => typeof line === "string") ?? [];
  const help = { advice: fix.advice ?? null, command: commandLine(fix) ?? null };
  return { kind, level, provider, message, details, path: place?.path ?? null, line: place?.line ?? null, ...help };
}

/** Most serious first. Only the first that finds anything is reported, since its fix settles the rest. */
const ERRORS = [downgrade, withdrawn, unknownVersion];
const WARNINGS = [downgradeAfterInstall, staleLock, staleInstall, severalVersions, unpinned, noSdk];

export function diagnose(subject: Case): Finding[] {
  const trouble = [...ERRORS, ...WARNINGS].map((check) => check(subject)).find(Boolean);
  return trouble ? [finding(trouble, subject.view.name)] : [];
}

/** The range that admits what is deployed, and the way off a withdrawn release. */
export function pinOf({ name, own }: ProviderView): string {
  return [...new Set(own.flatMap((version) => [version, substituteFor(name, version) ?? version]))].join(" || ");
}

/** The deployed version that `next` falls below. One that a second SDK still supplies may be that SDK's, unless all else falls too. */
function fallOf({ own, copies }: ProviderView, next: readonly Sighting[]): { from: string; to: Sighting } | undefined {
  const allFall = own.every((version) => next.every((candidate) => isBelow(candidate, version)));
  const isSupplied = (version: string): boolean => [...next, ...copies].some((sdk) => sdk.version === version);
  return own
    .filter((version) => allFall || !isSupplied(version))
    .toReversed()
    .flatMap((from) =>
      next
        .toSorted(byVersion)
        .filter((to) => isBelow(to, from))
        .map((to) => ({ from, to })),
    )[0];
}

/** Who is to blame for `bad`, and how to reach `target`: by installing what the files ask for, if that is enough, else by changing them. */
function remedy({ view, survey }: Case, bad: Sighting, target: string): { why: string; place: Place; fix: Fix } {
  const isGood = (version: string | undefined): boolean =>
    version !== undefined && semver.gte(version, target) && !substituteFor(view.name, version);
  const fresh = view.fresh.find(({ sdk }) => sdk === bad.sdk);
  if (survey.install && fresh && isGood(fresh.version)) {
    return { why: `${holds(view, bad)}, though ${holds(view, fresh)}.`, place: bad, fix: survey.install };
  }
  const declared = view.declared.find(({ sdk }) => sdk === bad.sdk);
  const asked = [declared, fresh].find(
    (wanted) => wanted && (isBelow(wanted, target) || wanted.version === bad.version),
  );
  const reasons = distinct([bad, asked ?? bad, declared ?? bad], shownPlace).map((reason) => holds(view, reason));
  return { why: `${reasons.join(", and ")}.`, place: asked ?? bad, fix: survey.pin(bad, target) };
}

function holds({ declared, installed }: ProviderView, sighting: Sighting): string {
  const isIn = (list: readonly Sighting[]): boolean =>
    list.some((other) => other.path === sighting.path && other.line === sighting.line);
  if (isIn(installed)) return `${sighting.sdk} ${sighting.text} is installed in ${shown(sighting.path)}`;
  return `${shownPlace(sighting)} ${isIn(declared) ? "asks for" : "locks"} ${sighting.text}`;
}

function downgrade(subject: Case): Trouble | undefined {
  const { name, next } = subject.view;
  const fall = fallOf(subject.view, next);
  if (!fall) return undefined;
  const substitute = substituteFor(name, fall.from);
  const { why, ...rest } = remedy(subject, fall.to, substitute ?? fall.from);
  const message = `The next preview would downgrade ${name} from ${fall.from} to ${fall.to.text}.`;
  const aside = substitute && `${fall.from} was withdrawn, so go on to ${substitute}.`;
  return { kind: "downgrade", level: "block", message, details: [why, aside], ...rest };
}

function withdrawn(subject: Case): Trouble | undefined {
  const { name, next, own } = subject.view;
  const bad = next.find(({ version }) => version && substituteFor(name, version));
  const substitute = bad?.version && substituteFor(name, bad.version);
  if (!bad?.version || !substitute) return undefined;
  const { why, ...rest } = remedy(subject, bad, substitute);
  const level = subject.isStackRead && !own.includes(bad.version) ? "block" : "warning";
  const message = `The next preview would use ${name} ${bad.version}, which was withdrawn: use ${substitute}.`;
  return { kind: "withdrawn", level, message, details: [why], ...rest };
}

function unknownVersion({ view: { name, next, own }, survey }: Case): Trouble | undefined {
  const vague = next.find(({ range }) => range === undefined);
  const deployed = own.at(-1);
  if (!vague || !deployed) return undefined;
  const message = `${name} ${deployed} is deployed, and ${shownPlace(vague)} gives nothing to compare it with: ${vague.text}.`;
  const fix = survey.pin(vague, substituteFor(name, deployed) ?? deployed);
  return { kind: "unknown-version", level: "unknown", message, place: vague, fix };
}

function downgradeAfterInstall({ view, survey }: Case): Trouble | undefined {
  const fall = survey.install && fallOf(view, view.fresh);
  if (!fall) return undefined;
  const message = `A fresh install, as in CI, would downgrade ${view.name} from ${fall.from} to ${fall.to.text}.`;
  const fix = survey.pin(fall.to, substituteFor(view.name, fall.from) ?? fall.from);
  return { kind: "downgrade-after-install", message, details: [`${holds(view, fall.to)}.`], place: fall.to, fix };
}

/** The first of `actual` that one of `wanted` does not allow. */
function mismatch(actual: readonly Sighting[], wanted: readonly Sighting[]): [Sighting, Sighting] | undefined {
  for (const found of actual) {
    const { version } = found;
    const rules = wanted.filter(({ sdk }) => sdk === found.sdk);
    // A lock file may hold one version for each platform, and any of them will do.
    if (version && rules[0] && !rules.some((rule) => admits(rule, version))) return [found, rules[0]];
  }
  return undefined;
}

/** A version to settle on: the highest one in use that `wanted` allows, else the lowest that it does. */
function settleOn({ name, own, next }: ProviderView, wanted: Sighting): string | undefined {
  const inUse = [...own, ...next.flatMap(({ version }) => version ?? [])].filter((version) => admits(wanted, version));
  const version = semver.rsort(inUse)[0] ?? (wanted.range === "*" ? undefined : lowestOf(wanted));
  return version && (substituteFor(name, version) ?? version);
}

function staleLock({ view, survey }: Case): Trouble | undefined {
  const [locked, declared] = mismatch(view.locked, view.declared) ?? [];
  if (!locked || !declared) return undefined;
  const target = settleOn(view, declared);
  const message = `The lock on ${declared.sdk} is out of step: ${holds(view, locked)}, though ${holds(view, declared)}.`;
  return { kind: "stale-lock", message, place: locked, fix: target ? survey.pin(declared, target) : undefined };
}

function staleInstall({ view, survey }: Case): Trouble | undefined {
  const [installed, wanted] = (survey.install && mismatch(view.installed, view.fresh)) ?? [];
  if (!installed || !wanted) return undefined;
  const message = `This machine would use ${view.name} ${installed.text}, which the project does not ask for.`;
  const why = `${holds(view, installed)}, though ${holds(view, wanted)}.`;
  return { kind: "stale-install", message, details: [why], place: installed, fix: survey.install };
}

function severalVersions({ view: { name, next } }: Case): Trouble | undefined {
  const versions = distinct(next.toSorted(byVersion), ({ text }) => text);
  if (versions.length < 2) return undefined;
  const places = versions.map((found) => `${found.text} in ${shownPlace(found)}`);
  const advice =
    "A resource that moves from the higher to the lower is downgraded, which only a preview can show. Keep one.";
  const message = `The program has ${versions.length} versions of ${name} at hand:`;
  return { kind: "several-versions", message, details: places, place: versions[0], fix: { advice } };
}

function unpinned({ view, survey }: Case): Trouble | undefined {
  const loose = view.fresh.find(({ version, range }) => range && !version);
  if (!loose || view.locked.some(({ version }) => version)) return undefined;
  const target = view.own.length || view.next.some(({ version }) => version) ? settleOn(view, loose) : undefined;
  const wish = loose.range === "*" ? "takes any version" : `allows ${loose.text}`;
  const message = `Each machine may get another version of ${view.name}: ${shownPlace(loose)} ${wish}, and nothing locks it.`;
  const fix = target ? survey.pin(loose, target) : { advice: "Give it one exact version." };
  return { kind: "unpinned", message, place: loose, fix };
}

function noSdk({ view: { name, next, own } }: Case): Trouble | undefined {
  if (next.length || !own.length) return undefined;
  const advice = "If the program still uses it, install the project's dependencies and run this again.";
  const message = `${name} ${own.join(", ")} is deployed, but nothing here gives it a version, so it was not compared.`;
  return { kind: "no-sdk", message, fix: { advice } };
}

export function secondCopy(copy: Copy, survey: Survey): Finding {
  const first = survey.installed.find(({ sdk }) => sdk === copy.sdk);
  const provider = copy.provider === CORE ? undefined : copy.provider;
  const message = `A second copy of ${copy.sdk}, ${copy.text}, is in ${shownPlace(copy)}${first ? `; the program's own is ${first.text}` : ""}.`;
  const details = [
    copy.broughtBy?.length ? `It was brought by ${list(copy.broughtBy)}.` : undefined,
    provider && `A resource that is made through this copy gets ${provider} ${copy.text}.`,
  ];
  return finding({ kind: "second-copy", message, details, place: copy, fix: copy.fix }, provider);
}
