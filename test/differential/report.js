const { isDeepStrictEqual } = require("node:util");
const { lossesOf } = require("./oracle");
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

const JUDGES = ["pack", "check"];
const KINDS = { right: "right", miss: "miss", false: "false block" };

/** The figures, as a Markdown table and a few lines. */
function summarise(results) {
  const ran = results.filter(({ undeployed }) => !undeployed);
  const count = (test) => ran.filter(test).length;
  const counts = (test) => JUDGES.map((judge) => count(({ outcome }) => outcome[judge] && test(outcome[judge])));
  const rows = [
    ["counts as", "what happened", "the pack", "`check` on a saved preview"],
    ["---", "---", "---:", "---:"],
    ...Object.entries(KINDS).flatMap(([kind, title]) => [
      [`**${title}**`, "", ...counts((outcome) => outcome.counts === kind).map((number) => `**${number}**`)],
      ...OUTCOMES.filter((row) => row.counts === kind).map((row) => ["", row.means, ...counts((it) => it === row)]),
    ]),
    ["all", "", ...counts(() => true)],
  ];
  const wrong = OUTCOMES.filter((row) => row.counts !== "right").flatMap((row) => {
    const numbers = ran.filter(({ outcome }) => outcome.pack === row).map(({ change }) => change.id);
    return numbers.length ? [`The pack, ${row.means}: --only ${numbers.sort((a, b) => a - b).join(",")}`] : [];
  });
  return [
    ...rows.map((row) => `| ${row.join(" | ")} |`),
    "",
    `Changes run: ${ran.length}. Left out because the first program did not deploy: ${results.length - ran.length}.`,
    `Changes with a loss: ${count((result) => lossesOf(result).length)}. With an unknown value: ${count(({ unknown }) => unknown)}.`,
    `Previews that failed by themselves, which check is not given: ${count(({ previewError }) => previewError)}.`,
    `Blocked by both, with the same waiver keys: ${count(({ sameWaivers }) => sameWaivers)} of ${count(({ sameWaivers }) => sameWaivers !== undefined)}.`,
    ...wrong,
  ].join("\n");
}

module.exports = { describe, summarise };
