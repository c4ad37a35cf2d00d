// The GitHub Action. It judges in its own process, so all that it starts ends with it, and the state stays in memory.
// usage: node main.js [withdraw]
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { constants } from "node:os";
import * as path from "node:path";
import { CannotJudge, describeError } from "../model/errors";
import { plain } from "../model/escape";
import { cutToFit, keepComment } from "./comment";

const VERDICTS = ["pass", "block", "error"] as const;
const NOT_JUDGED = "### Holdfast\n\n**Holdfast could not judge this change.** The job's log has the cause.\n";
const NOT_YET = "### Holdfast\n\n**This change is not judged.** Its run has not finished, or was cancelled.\n";
// GitHub's limits, less room for a last line.
const COMMENT_BYTES = 65_536 - 1000;
const SUMMARY_BYTES = 1024 * 1024 - 1000;

const { env } = process;
const token = env.INPUT_GITHUB_TOKEN;
// The preview runs the pull request's program, which has no use for the token.
delete env.INPUT_GITHUB_TOKEN;
const stack = env.INPUT_STACK?.trim() ?? "";
const workDir = path.normalize(env.INPUT_WORK_DIR?.trim() || ".");

interface Outcome {
  readonly output: string;
  readonly exitCode: 0 | 1 | 2;
}

async function judge(): Promise<Outcome> {
  if (!stack) throw new CannotJudge("the input stack is empty");
  if (!fs.statSync(workDir, { throwIfNoEntry: false })?.isDirectory())
    throw new CannotJudge("the input work-dir names no folder");
  const config = env.INPUT_CONFIG?.trim();
  // Loaded only now, so that the comment is rewritten even if the rest of Holdfast cannot load.
  const { checkHere } = await import("../cli/check.js");
  const file = config ? path.resolve(workDir, config) : undefined;
  // Standard error is another stream, which could reach the runner after it obeys commands again.
  const say = (text: string): void => console.log("%s", text);
  return checkHere({ say, directory: workDir, stack, config: file, format: "markdown", colour: false });
}

/** Prints the report and all that the commands say. These hold other people's text, which the runner must not obey. */
async function judgeAloud(): Promise<Outcome> {
  const pause = randomUUID();
  console.log(`::stop-commands::${pause}`);
  try {
    const outcome = await judge();
    console.log("%s", outcome.output);
    return outcome;
  } catch (error) {
    const remedy = (error instanceof CannotJudge && error.remedy) || "";
    console.log("%s", plain(`holdfast: ${describeError(error)}. ${remedy}`));
    return { exitCode: 2, output: NOT_JUDGED };
  } finally {
    console.log(`\n::${pause}::`);
  }
}

/** The verdict stands whether or not it could be posted. */
async function comment(report: string, options?: { onlyRewrite: boolean }): Promise<void> {
  const event = JSON.parse(fs.readFileSync(env.GITHUB_EVENT_PATH ?? "", "utf8")) as {
    pull_request?: { number: number; head: { sha: string } };
  };
  const { pull_request: pull } = event;
  if (!pull || !token) return;
  const { GITHUB_API_URL: api = "", GITHUB_REPOSITORY: repository = "" } = env;
  const run = `${env.GITHUB_SERVER_URL}/${repository}/actions/runs/${env.GITHUB_RUN_ID}`;
  const body = `${cutToFit(report, COMMENT_BYTES, "The run")}\nFor ${pull.head.sha}, from [this run](${run}).\n`;
  await keepComment({ api, repository, number: pull.number, token }, [workDir, stack], body, options).catch(
    (error: Error) =>
      console.log(`::warning::The comment was not written: ${error.message}. The job's summary has the report.`),
  );
}

async function main(onlyWithdraw: boolean): Promise<void> {
  // First of all, since a run that is cancelled may get no later chance to take back an older all-clear.
  await comment(NOT_YET, { onlyRewrite: true });
  if (onlyWithdraw) return;
  // An exit ends what Holdfast has started at once.
  for (const signal of ["SIGINT", "SIGTERM"] as const)
    process.on(signal, () => process.exit(128 + constants.signals[signal]));

  const { exitCode, output } = await judgeAloud();
  process.exitCode = exitCode;
  if (exitCode) console.log(`::error::Holdfast ${exitCode === 1 ? "blocks" : "could not judge"} this change.`);
  fs.appendFileSync(env.GITHUB_OUTPUT ?? "", `verdict=${VERDICTS[exitCode]}\n`);
  fs.appendFileSync(env.GITHUB_STEP_SUMMARY ?? "", cutToFit(output, SUMMARY_BYTES, "The job's log"));
  await comment(output);
}

main(process.argv[2] === "withdraw").catch((error: unknown) => {
  process.exitCode = 2;
  console.error(error);
});
