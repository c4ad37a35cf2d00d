const assert = require("node:assert/strict");
const { test } = require("node:test");
const { evaluate, unknown } = require("pulumi-holdfast/testing");
const { TOKEN } = require("./literals");

const NOW = new Date("2026-12-25T12:00:00Z");
const judge = (scenario) => evaluate({ now: NOW, ...scenario });
const blocking = ({ findings }) => findings.filter(({ level }) => level === "mandatory");
const lost = ({ casualties }) => casualties.map(({ kind, name }) => `${kind} ${name}`);

/** The stack configuration that running each printed waiver command would leave. */
const granted = (findings, value = "2027-01-08 planned") =>
  Object.fromEntries(
    findings.flatMap(({ waiver }) =>
      waiver ? [[`holdfast:${waiver.key}`, `${value} ${waiver.covers ?? ""}`.trim()]] : [],
    ),
  );

/** A change, from one function of whether it is the new side. */
const change = (program) => ({ deployed: program(false), proposed: program(true) });

/**
 * One test for each case. A case is a scenario, with:
 *   blocks   the policies of its mandatory findings, in order; none, if left out
 *   advises  the same for advisory findings; not checked, if left out
 *   loses    the casualties of the first
 *   says     a pattern for its messages; `notes`, for its notices
 * Every case must also be silent against itself, print no credential, and pass with the waivers that it prints.
 */
function cases(table) {
  for (const [situation, { blocks = [], advises, loses, says, notes, standing, ...scenario }] of Object.entries(
    table,
  )) {
    test(situation, () => {
      const verdict = judge(scenario);
      const messages = verdict.findings.map(({ message }) => message).join("\n");
      assert.deepEqual(
        blocking(verdict).map(({ policy }) => policy),
        [blocks].flat(),
        messages,
      );
      if (advises)
        assert.deepEqual(
          verdict.findings.filter(({ level }) => level === "advisory").map(({ policy }) => policy),
          [advises].flat(),
          messages,
        );
      if (loses) assert.deepEqual(lost(blocking(verdict)[0]), loses);
      if (says) assert.match(messages, says);
      if (notes) assert.match(verdict.notices.join("\n"), notes);
      assert.ok(!JSON.stringify(verdict).includes(TOKEN));
      const isTooLate = ({ summary }) => summary.startsWith("This update deleted");
      const waived = blocking(judge({ ...scenario, stackConfig: granted(blocking(verdict)) }));
      assert.deepEqual(
        waived.filter((finding) => !isTooLate(finding)),
        [],
      );

      // `standing` marks a fault of the state or the program as it is, rather than of a change.
      for (const side of standing
        ? []
        : [scenario.deployed, scenario.proposed].filter((resources) => !JSON.stringify(resources).includes(unknown))) {
        assert.deepEqual(blocking(judge({ ...scenario, deployed: side, proposed: side })), []);
      }
    });
  }
}

module.exports = { NOW, blocking, cases, change, granted, judge, lost };
