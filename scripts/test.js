// usage: node scripts/test.js [unit|e2e] [PART-OF-A-FILE-NAME...]
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { finished } = require("node:stream/promises");
const { run } = require("node:test");
const { spec } = require("node:test/reporters");
const { root, setUp } = require("./setup");
const { Failure, main, progress } = require("./shell");

const SUITES = ["unit", "e2e"];
// One more than the cores, since several files spend much of their time waiting for a retry or a deadline.
const FILES_AT_ONCE = Math.min(os.availableParallelism() + 1, 6);
/** The longest files start first, so that none runs alone at the end. */
const LONGEST = ["automation", "cloud", "coverage", "package"];
const FILE_LIMIT_MS = 12 * 60_000;

function testFiles(suite, parts) {
  const folder = path.join(root, "test", suite);
  const names = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true }).sort() : [];
  const chosen = (name) => name.endsWith(".test.js") && (!parts.length || parts.some((part) => name.includes(part)));
  const isLong = (name) => LONGEST.includes(path.basename(name, ".test.js"));
  return names
    .filter(chosen)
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
  report.pipe(process.stdout);
  await finished(report);
  return { ...counts, ok: ok && counts.passed > 0 };
}

function requireEverySafeWay() {
  const { SAFE_WAYS } = require("../dist/src/report/safe-ways");
  const missing = require("../test/rig/followed-ways").unfollowed(process.env.HOLDFAST_LAB, Object.keys(SAFE_WAYS));
  if (missing.length) throw new Failure(`no test on the real engine followed these safe ways: ${missing.join(", ")}.`);
}

main(async () => {
  const args = process.argv.slice(2);
  const suites = SUITES.includes(args[0]) ? [args.shift()] : SUITES;
  const [unit, e2e] = SUITES.map((suite) => (suites.includes(suite) ? testFiles(suite, args) : []));
  if (!unit.length && !e2e.length) throw new Failure(`no test file in test/{${suites}} matches "${args.join(" ")}".`);

  await setUp();
  if (e2e.length) {
    await require("./tools").installTools();
    progress("Starting a Kubernetes control plane on loopback");
    // Short-lived Go programs spend a third of their time collecting garbage.
    process.env.GOGC = "400";
    process.env.HOLDFAST_LAB = await require("../test/rig/site").createSite();
  }
  const { passed, failed, ok } = await runFiles([...unit, ...e2e]);
  console.log(`\n${passed} passed, ${failed} failed`);
  if (ok && e2e.length && !args.length) requireEverySafeWay();
  return ok ? 0 : 1;
});
