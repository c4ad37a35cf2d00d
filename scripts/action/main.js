// The GitHub Action. It uses only Node, so that it can still report when Holdfast failed to build.
const { spawnSync } = require("node:child_process");
const { randomUUID } = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");
const { keepComment, shortened } = require("./comment");

const CLI = path.join(__dirname, "../../dist/src/cli/main.js");
const VERDICTS = ["pass", "block", "error"];
const NOT_JUDGED = {
  code: 2,
  report: "### Holdfast\n\n**Holdfast could not judge this change.** The job's log has the cause.\n",
};
// GitHub's limits, less room for a last line.
const COMMENT_BYTES = 65_536 - 1000;
const SUMMARY_BYTES = 1024 * 1024 - 1000;

// The preview runs the pull request's program, which has no use for the token.
const { INPUT_GITHUB_TOKEN: token, ...env } = process.env;
const [stack, workDir] = [env.INPUT_STACK?.trim(), path.normalize(env.INPUT_WORK_DIR?.trim() || ".")];

/** Runs a command in the project's folder, with its output in a file, and says how it ended. */
function save(file, command, ...args) {
  const output = fs.openSync(file, "w");
  const { status, error } = spawnSync(command, args, { cwd: workDir, env, stdio: ["ignore", output, 1] });
  fs.closeSync(output);
  if (error?.code === "ENOENT") throw new Error(`${command} was not found. Install it in an earlier step`);
  return status;
}

function judge(scratch) {
  if (!stack) throw new Error("the input stack is empty");
  if (!fs.statSync(workDir, { throwIfNoEntry: false })?.isDirectory())
    throw new Error("the input work-dir names no folder");
  if (!fs.existsSync(CLI)) throw new Error("Holdfast was not built");
  const [state, preview, report] = ["state.json", "preview.json", "report.md"].map((name) => path.join(scratch, name));
  const pulumi = (file, ...args) => save(file, "pulumi", ...args, `--stack=${stack}`, "--non-interactive") === 0;
  if (!pulumi(state, "stack", "export")) throw new Error("`pulumi stack export` failed");
  const isPreviewed = pulumi(preview, "preview", "--json", "--show-sames");

  // A preview that failed goes to `check` too, which says where it did, or what an enforced pack blocked.
  const config = env.INPUT_CONFIG?.trim() || (fs.existsSync(path.join(workDir, "holdfast.json")) && "holdfast.json");
  const options = [`--state=${state}`, "--format=markdown", ...(config ? [`--config=${config}`] : [])];
  const code = save(report, process.execPath, CLI, "check", preview, ...options);
  if (!isPreviewed && code !== 1) throw new Error("`pulumi preview` failed");
  const text = fs.readFileSync(report, "utf8");
  return text && (code === 0 || code === 1) ? { code, report: text } : NOT_JUDGED;
}

/** Prints the report and all that the commands say. These hold other people's text, which the runner must not obey. */
function judgeAloud() {
  const [scratch, pause] = [fs.mkdtempSync(path.join(env.RUNNER_TEMP, "holdfast-")), randomUUID()];
  console.log(`::stop-commands::${pause}`);
  try {
    const outcome = judge(scratch);
    console.log(outcome.report);
    return outcome;
  } catch (error) {
    console.log(`holdfast: ${error.message}.`);
    return NOT_JUDGED;
  } finally {
    console.log(`\n::${pause}::`);
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

async function main() {
  const { code, report } = judgeAloud();
  process.exitCode = code;
  if (code) console.log(`::error::Holdfast ${code === 1 ? "blocks" : "could not judge"} this change.`);
  fs.appendFileSync(env.GITHUB_OUTPUT, `verdict=${VERDICTS[code]}\n`);
  fs.appendFileSync(env.GITHUB_STEP_SUMMARY, shortened(report, SUMMARY_BYTES, "The job's log"));

  const pull = JSON.parse(fs.readFileSync(env.GITHUB_EVENT_PATH, "utf8")).pull_request;
  if (!pull || !token) return;
  const run = `${env.GITHUB_SERVER_URL}/${env.GITHUB_REPOSITORY}/actions/runs/${env.GITHUB_RUN_ID}`;
  const body = `${shortened(report, COMMENT_BYTES, "The run")}\nFor ${pull.head.sha}, from [this run](${run}).\n`;
  const target = { api: env.GITHUB_API_URL, repository: env.GITHUB_REPOSITORY, number: pull.number, token };
  // The verdict stands whether or not it could be posted.
  await keepComment(target, [workDir, stack], body).catch((error) =>
    console.log(`::warning::The comment was not written: ${error.message}. The job's summary has the report.`),
  );
}

main().catch((error) => {
  process.exitCode = 2;
  console.error(error);
});
