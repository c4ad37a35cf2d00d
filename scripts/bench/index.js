// Measures what the pack costs. docs/performance.md has the method.
const os = require("node:os");
const { setUp } = require("../setup");
const { Failure, main } = require("../shell");

const USUAL_PARTS = ["small", "large", "scale"];
const PARTS = [...USUAL_PARTS, "shapes", "check", "namespace", "size"];

main(async () => {
  const asked = process.argv.slice(2);
  if (asked.some((part) => !PARTS.includes(part))) throw new Failure(`usage: npm run bench -- [${PARTS.join("] [")}]`);
  await setUp();
  // These need the dependencies that setUp installs.
  const { namespace } = require("./namespace");
  const { runs } = require("./runs");
  const { check, scale, shapes } = require("./scale");
  const { size } = require("./size");
  const measures = { small: () => runs(10, 4), large: () => runs(1000, 1), scale, shapes, check, namespace, size };

  console.log(
    `${os.availableParallelism()} cores of ${os.cpus()[0].model}, ${Math.round(os.totalmem() / 2 ** 30)} GB, ${os.type()}, Node ${process.versions.node}`,
  );
  let met = true;
  for (const part of asked.length ? asked : USUAL_PARTS) {
    const { heading, rows } = await measures[part]();
    const lines = [
      [...heading, "target"],
      [...heading, ""].map(() => "---"),
      ...rows.map(({ cells, ok }) => [...cells, ok === undefined ? "" : ok ? "met" : "MISSED"]),
    ];
    console.log(`\n${lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n")}`);
    met &&= rows.every(({ ok }) => ok !== false);
  }
  return met ? 0 : 1;
});
