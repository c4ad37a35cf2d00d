// Real previews and updates, under an empty pack and under Holdfast.
const assert = require("node:assert/strict");
const { progress } = require("../shell");
const { packsIn } = require("./packs");
const { deployed, everydayProgram } = require("./stack");
const { timeRun } = require("./stopwatch");
const { interleaved, median, ratios, seconds } = require("./timing");

const UP = ["up", "--yes"];

const newImage = (count) => ({ image: `web:${count}` });

/**
 * Each group has one run under the empty pack, which its rows are set against. A row has Holdfast for its pack, and may
 * differ in what else it sets. `most` is the target for the ratio of wall times.
 */
const GROUPS = [
  {
    args: ["preview"],
    change: () => ({}),
    rows: [
      { label: "a preview that changes nothing, local", most: 1.1 },
      { label: "the same, enforced", pack: "enforced", most: 1.1 },
      // The engine calls no provider to preview a deletion.
      { label: "a preview with a removal", change: () => ({ without: "jobs-0" }), most: 1.3 },
    ],
  },
  { args: ["preview"], change: newImage, rows: [{ label: "a preview with a new image", most: 1.15 }] },
  {
    args: ["preview"],
    change: () => ({ chartImage: "store:2" }),
    rows: [
      { label: "a preview with a Helm upgrade", most: 1.3 },
      // Beside a replaced ConfigMap, nothing shows that the upgraded Release stands.
      {
        label: "a preview that asks the engine",
        change: () => ({ chartImage: "store:2", note: "second" }),
        asksEngine: true,
      },
    ],
  },
  {
    args: UP,
    change: newImage,
    rows: [
      { label: "`up --yes` with a new image", most: 1.15 },
      { label: "`up --skip-preview`", args: [...UP, "--skip-preview"], asksEngine: true, most: 1.15 },
      { label: "`up`, with its prompt", args: ["up"], prompts: true, asksEngine: true },
    ],
  },
];

function compared({ label, most }, runs, base) {
  const of = (measure, results) => results.map((result) => result[measure]);
  const [wall, cpu] = ["wall", "cpu"].map((measure) => ratios(of(measure, runs), of(measure, base)));
  const cells = [
    label,
    seconds(median(of("wall", base))),
    median(wall).toFixed(2),
    `${Math.min(...wall).toFixed(2)} to ${Math.max(...wall).toFixed(2)}`,
    seconds(median(of("cpu", base))),
    median(cpu).toFixed(2),
    most?.toFixed(2) ?? "",
  ];
  return { cells, ok: most && median(wall) <= most };
}

async function runs(size, rounds) {
  const project = await deployed(size, (it) => everydayProgram(it, size));
  const packs = packsIn(project);
  let count = 1;
  async function timed({ pack = "local", args, change, prompts, asksEngine = false }) {
    project.declare(everydayProgram(project, size, change(++count)));
    const result = await timeRun(project, [...args, "--policy-pack", packs[pack]], { prompts });
    assert.equal(result.asksEngine, asksEngine, `whether pulumi ${args.join(" ")} asked the engine`);
    return result;
  }

  const rows = [];
  for (const group of GROUPS) {
    progress(`Timing ${group.rows[0].label}`);
    const jobs = [{ pack: "empty" }, ...group.rows].map((row) => () => timed({ ...group, ...row }));
    const [base, ...results] = await interleaved(rounds, jobs);
    rows.push(...group.rows.map((row, index) => compared(row, results[index], base)));
  }
  const heading = [`${size} resources`, "empty pack, wall", "ratio", "range", "empty pack, CPU", "ratio", "at most"];
  return { heading, rows };
}

module.exports = { runs };
