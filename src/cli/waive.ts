// `holdfast waive`: consent to all that the present change deletes, and to nothing else.
import { createInterface } from "node:readline";
import { CannotJudge } from "../model/errors";
import { plain } from "../model/escape";
import { count } from "../model/words";
import { consentText } from "../report/consent-text";
import type { Finding } from "../report/finding";
import { render, type Report } from "../report/formats";
import type { JudgeWith } from "../run/present-change";
import { RECORD_START } from "../settings/consent";
import { dropWaivers, writeWaivers } from "../settings/stack-waivers";
import { CONFIG_PREFIX, offeredValue, WAIVED_ONLY_BY_HAND } from "../settings/waiver-key";
import { withPresentStack, type Place } from "./present-stack";

interface Outcome {
  readonly output: string;
  readonly exitCode: 0 | 1;
}

export async function waive(given: string, place: Place, yes: boolean): Promise<Outcome> {
  const reason = given.replace(/[\s\p{C}]+/gu, " ").trim();
  if (!/[\p{L}\p{N}]/u.test(reason) || reason === "<why>" || RECORD_START.test(reason))
    throw new CannotJudge("that is no reason", 'Say why, as in: holdfast waive "the shop has closed"');
  const dated = offeredValue(new Date(), reason);

  return withPresentStack(place, async (judge, invocation): Promise<Outcome> => {
    const { values, waived, report } = await waiversFor(dated, judge);
    if (report.blocked) {
      const output = `${render(report, "text", false)}No waiver was written, since \`holdfast waive\` cannot let that through.\n`;
      return { output, exitCode: 1 };
    }
    if (!waived.length)
      return { output: `Nothing blocks ${plain(report.stack)}, so there is nothing to waive.\n`, exitCode: 0 };

    process.stdout.write(consentText(report, waived));
    const waivers = count(Object.keys(values).length, "waiver");
    const until = dated.slice(0, dated.indexOf(" "));
    if (!yes && !process.stdin.isTTY)
      throw new CannotJudge(
        "there is no terminal to ask at, so no waiver was written",
        "To consent to that, add --yes.",
      );
    if (!yes && !(await confirm(`Write ${waivers}, good until ${until}? Type yes: `)))
      return { output: "No waiver was written.\n", exitCode: 1 };
    await writeWaivers(values, invocation);
    const lines = [
      `Wrote ${waivers} to the stack's configuration, good until ${until}:`,
      ...Object.keys(values).map((key) => `  ${key}`),
      "Deploy the change. Then run `holdfast waive --prune`.",
    ];
    return { output: `${lines.join("\n")}\n`, exitCode: 0 };
  });
}

/** A finding can stand in front of others, so the change is judged again with each round of waivers. */
async function waiversFor(
  dated: string,
  judge: JudgeWith,
): Promise<{ values: Record<string, string>; waived: Finding[]; report: Report }> {
  const values: Record<string, string> = {};
  const waived: Finding[] = [];
  for (;;) {
    const { report } = await judge(values);
    const before = waived.length;
    for (const finding of report.findings) {
      const { level, policy, waiver } = finding;
      if (level !== "mandatory" || !waiver || WAIVED_ONLY_BY_HAND.includes(policy)) continue;
      if (CONFIG_PREFIX + waiver.key in values) continue;
      values[CONFIG_PREFIX + waiver.key] = [dated, waiver.covers].filter(Boolean).join(" ");
      waived.push(finding);
    }
    if (waived.length === before) return { values, waived, report };
  }
}

function confirm(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    terminal.on("close", () => resolve(false));
    terminal.question(question, (answer) => {
      resolve(/^y(es)?$/i.test(answer.trim()));
      terminal.close();
    });
  });
}

/** Drops the waivers that have expired, or that the present change has no use for. */
export function prune(place: Place): Promise<Outcome> {
  return withPresentStack(place, async (judge, invocation): Promise<Outcome> => {
    const { report, spent } = await judge({});
    if (report.findings.some(({ level, policy }) => level === "mandatory" && WAIVED_ONLY_BY_HAND.includes(policy)))
      return { output: `${render(report, "text", false)}No waiver was dropped.\n`, exitCode: 1 };
    if (!spent.length) return { output: `No waiver of ${plain(report.stack)} is spent or expired.\n`, exitCode: 0 };
    await dropWaivers(
      spent.map(({ key }) => key),
      invocation,
    );
    const lines = spent.map(({ key, isExpired }) =>
      plain(`  ${CONFIG_PREFIX}${key} (${isExpired ? "expired" : "spent"})`),
    );
    return {
      output: `Dropped ${count(spent.length, "waiver")} of ${plain(report.stack)}:\n${lines.join("\n")}\n`,
      exitCode: 0,
    };
  });
}
