const { isDeepStrictEqual } = require("node:util");
const { OUTCOMES } = require("./outcome");

const indent = (text) => text.replace(/^/gm, "    ");
const isPlain = (value) => typeof value === "object" && value !== null;
const compact = (value) =>
  JSON.stringify(value)
    ?.replace(/"([\w$]+)":/g, "$1: ")
    .replaceAll(",", ", ") ?? "nothing";

function differences(before, after, path) {
  if (isDeepStrictEqual(before, after)) return [];
  if (!isPlain(before) || !isPlain(after)) return [`${path}: ${compact(before)} -> ${compact(after)}`];
  return Object.keys({ ...before, ...after }).flatMap((key) =>
    differences(before[key], after[key], path ? `${path}.${key}` : key),
  );
}

/** A disagreement in full: the pair, what the engine did, and what Holdfast said. */
function describe({ change, tag, faults, pack, check, lost, applied, previewError, updateError }, seed) {
  const said = (findings) =>
    findings?.map(({ policy, message }) => `[${policy}] ${message}`).join("\n") || (findings ? "nothing" : "not run");
  const steps = applied
    .filter(({ op }) => op !== "same")
    .map(({ op, type, urn }) => `${op} ${type.split(":").at(-1)} ${urn.split("::").at(-1)}`);
  const sections = {
    deployed: Object.entries(change.before)
      .map(([id, declaration]) => `${id}: ${compact(declaration)}`)
      .join("\n"),
    change: differences(change.before, change.after, "").join("\n"),
    "the preview failed": previewError,
    "the update's steps": steps.join("\n") || "none",
    "the update failed": updateError,
    lost:
      lost.map(({ kind, name, guarded }) => `${kind} ${name}${guarded ? "" : " (not guarded)"}`).join("\n") ||
      "nothing",
    "the pack said": said(pack),
    "check said": said(check),
  };
  const body = Object.entries(sections)
    .filter(([, text]) => text)
    .map(([title, text]) => `  ${title}:\n${indent(text)}`);
  return [`${faults.join("; ")} (npm run differential -- --seed ${seed} --only ${change.id})`, ...body]
    .join("\n")
    .replaceAll(tag, "cell");
}

/** The figures, as a Markdown table and a few lines. */
function summarise(results) {
  const ran = results.filter(({ undeployed }) => !undeployed);
  const columns = ["pack", "check"].flatMap((judge) =>
    [false, true].map((unknown) => ({
      title: `${judge}, ${unknown ? "unknown" : "known"}`,
      names: ran.filter((result) => result.unknown === unknown).flatMap(({ outcome }) => outcome[judge] ?? []),
    })),
  );
  const rows = [
    ["outcome", "meaning", ...columns.map(({ title }) => title)],
    ["---", "---", ...columns.map(() => "---:")],
    ...OUTCOMES.map(({ name, means }) => [
      name,
      means,
      ...columns.map(({ names }) => names.filter((each) => each === name).length),
    ]),
    ["all", "", ...columns.map(({ names }) => names.length)],
  ];
  const count = (test) => ran.filter(test).length;
  return [
    ...rows.map((row) => `| ${row.join(" | ")} |`),
    "",
    `Changes run: ${ran.length}. Left out because the first program did not deploy: ${results.length - ran.length}.`,
    `Previews that failed by themselves, which check is not given: ${count(({ previewError }) => previewError)}.`,
    `Caught with a guarded object really lost: ${count(({ outcome, lost }) => outcome.pack === "caught" && lost.some(({ guarded }) => guarded))}.`,
    `Caught, but with a lost object that no finding or notice covers: ${count(({ faults }) => faults.includes("pack: a loss is not named"))}.`,
    `Disagreed among others but not alone, and counted as alone: ${count(({ onlyInBatch }) => onlyInBatch)}.`,
    `Blocked by both, with the same waiver keys: ${count(({ sameWaivers }) => sameWaivers)} of ${count(({ sameWaivers }) => sameWaivers !== undefined)}.`,
  ].join("\n");
}

module.exports = { describe, summarise };
