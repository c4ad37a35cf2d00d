// usage: node scripts/test.js [unit|e2e|extended] [PART-OF-A-FILE-NAME...]
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { finished } = require("node:stream/promises");
const { run } = require("node:test");
const { spec } = require("node:test/reporters");
const { hasDependencies, root, setUp } = require("./setup");
const { Failure, main, progress } = require("./shell");
const { installTools, missingTools, paths } = require("./tools");

const USUAL_SUITES = ["unit", "e2e"];
/** End-to-end tests of what surrounds the pack. They run only when asked for, which keeps the usual run under 20 minutes. */
const EXTENDED = [
  "action",
  "automation",
  "cloud",
  "demo",
  "differential",
  "doctor",
  "oldest-cli",
  "package",
  "set-up",
  "unwritable-home",
  "upgrading",
];
// One more than the cores, since several files spend much of their time waiting for a retry or a deadline.
const FILES_AT_ONCE = Math.min(os.availableParallelism() + 1, 6);
/** The longest files start first, so that none runs alone at the end. */
const LONGEST = [
  "automation",
  "cloud",
  "coverage",
  "package",
  "preview-before-update",
  "provider-evidence",
  "safe-ways-table",
];
const FILE_LIMIT_MS = 12 * 60_000;

function testFiles(suite, parts) {
  const folder = path.join(root, "test", suite === "unit" ? "unit" : "e2e");
  const names = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true }).sort() : [];
  const chosen = (name) => name.endsWith(".test.js") && (!parts.length || parts.some((part) => name.includes(part)));
  const isExtended = (name) => EXTENDED.includes(path.basename(name, ".test.js"));
  const isInSuite = (name) => {
    if (suite === "extended") return isExtended(name);
    return suite === "unit" || parts.length > 0 || !isExtended(name);
  };
  const isLong = (name) => LONGEST.includes(path.basename(name, ".test.js"));
  return names
    .filter((name) => chosen(name) && isInSuite(name))
    .sort((a, b) => isLong(b) - isLong(a))
    .map((name) => path.join(folder, name));
}

async function runFiles(files) {
  const counts = { passed: 0, failed: 0 };
  const count =
    (outcome) =>
    ({ details }) =>
      void (details.type !== "suite" && counts[outcome]++);
  let ok = true;
  const events = run({ files, concurrency: FILES_AT_ONCE, timeout: FILE_LIMIT_MS });
  events
    .on("test:pass", count("passed"))
    .on("test:fail", count("failed"))
    .on("test:fail", () => (ok = false));
  const report = events.compose(new spec());
  report.pipe(process.stdout, { end: false });
  await finished(report);
  return { ...counts, ok: ok && counts.passed > 0 };
}

function requireEverySafeWay() {
  const { SAFE_WAYS } = require("../dist/src/report/safe-ways");
  const missing = require("../test/rig/followed-ways").unfollowed(process.env.HOLDFAST_LAB, Object.keys(SAFE_WAYS));
  if (missing.length) throw new Failure(`no test on the real engine followed these safe ways: ${missing.join(", ")}.`);
}

/** Says what the run will install, and how long it will take. */
function announce({ needsLab, isWhole }) {
  if (isWhole)
    progress("The unit tests run first, and then the end-to-end tests: about 15 minutes in all on two cores.");
  if (!hasDependencies()) progress("First this installs the npm dependencies into node_modules: about a minute.");
  const tools = needsLab ? missingTools() : [];
  if (!tools.length) return;
  const total = tools.reduce((sum, { minutes }) => sum + minutes, 0);
  progress(`Before the end-to-end tests, it installs these once, into ${paths.folder}. That adds about ${total} min:`);
  for (const { title, minutes } of tools) progress(`  ${title} (${minutes} min)`);
  progress("`npm run test:unit` needs none of them.");
}

async function openLab() {
  await installTools();
  progress("Starting a Kubernetes control plane on loopback");
  // Short-lived Go programs spend a third of their time collecting garbage.
  process.env.GOGC = "400";
  process.env.HOLDFAST_LAB = await require("../test/rig/site").createSite();
}

main(async () => {
  const args = process.argv.slice(2);
  const isWhole = !args.length;
  const suites = [...USUAL_SUITES, "extended"].includes(args[0]) ? [args.shift()] : USUAL_SUITES;
  const chosen = suites.filter((suite) => testFiles(suite, args).length);
  if (!chosen.length) throw new Failure(`no test file of ${suites.join(" or ")} matches "${args.join(" ")}".`);

  announce({ needsLab: chosen.some((suite) => suite !== "unit"), isWhole });
  await setUp();
  const results = [];
  for (const suite of chosen) {
    if (suite !== "unit") await openLab();
    const result = await runFiles(testFiles(suite, args));
    if (chosen.length > 1) console.log(`\n${suite}: ${result.passed} passed, ${result.failed} failed`);
    results.push(result);
  }
  const total = (outcome) => results.reduce((sum, result) => sum + result[outcome], 0);
  const ok = results.every((result) => result.ok);
  console.log(`\n${total("passed")} passed, ${total("failed")} failed`);
  if (ok && suites.includes("e2e") && !args.length) requireEverySafeWay();
  return ok ? 0 : 1;
});
