// Whether the checkout contains the commit that the stack was last deployed from.
import { CannotJudge } from "../model/errors";
import type { MissingCommit } from "../model/questions";
import { startChild } from "../os/start-child";
import type { Invocation } from "../pulumi/invocation";
import { lastOrigins } from "../pulumi/stack-history";

/** A partial clone would otherwise fetch a commit that it lacks. */
const OFFLINE = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "", GIT_TERMINAL_PROMPT: "0" };
const MOST_COMMITS = 1000;
const MOST_OUTPUT = 1024 * 1024;

/** Its code is null where git is not installed, or was killed. */
type Git = (...args: string[]) => Promise<{ code: number | null; output: string }>;

/** Null, if it does. Nothing, where git cannot tell: with no repository, or in a shallow clone that may be cut off above the commit. */
export async function findMissingCommit(
  invocation: Invocation,
  signal: AbortSignal,
): Promise<MissingCommit | null | undefined> {
  const git = gitIn(invocation.project.cwd, invocation.cli.env ?? {}, signal);
  const repository = await git("rev-parse", "--is-shallow-repository", "HEAD");
  if (repository.code !== 0) return undefined;
  const isShallow = !repository.output.startsWith("false");
  const { last, earlier } = await lastOrigins(invocation, signal);
  for (const origin of last) {
    if (isShallow && !(await reachesBackTo(git, [origin.commit, ...earlier]))) return undefined;
    if (!(await contains(git, origin.commit))) return origin;
  }
  return null;
}

/** Whether a shallow clone is cut off only at or below these commits, and so has all that came after them. */
async function reachesBackTo(git: Git, commits: readonly string[]): Promise<boolean> {
  const cuts = await git("rev-list", "--ignore-missing", "--max-parents=0", "HEAD", "--not", ...commits, "--");
  return cuts.code === 0 && cuts.output === "";
}

async function contains(git: Git, commit: string): Promise<boolean> {
  const tree = await git("rev-parse", "--quiet", "--verify", `${commit}^{tree}`);
  if (tree.code === 1) return false;
  const { code } = await git("merge-base", "--is-ancestor", commit, "HEAD");
  if (code !== 0 && code !== 1) throw new CannotJudge("git cannot read the repository");
  return code === 0 || (await hasSameWork(git, commit, tree.output.trim()));
}

/** A squash, a rebase or a new message gives the same work another commit. */
async function hasSameWork(git: Git, commit: string, tree: string): Promise<boolean> {
  // Commits that change nothing all look alike.
  if ((await git("diff", "--quiet", "--no-ext-diff", `HEAD...${commit}`, "--")).code !== 1) return false;
  const trees = await git("rev-list", `--max-count=${MOST_COMMITS}`, "--format=%T", `${commit}..HEAD`, "--");
  if (trees.output.split("\n").includes(tree)) return true;
  const patches = await git("cherry", "HEAD", commit);
  return patches.code === 0 && !/^\+/m.test(patches.output);
}

function gitIn(cwd: string, env: NodeJS.ProcessEnv, signal: AbortSignal): Git {
  return (...args) =>
    new Promise((resolve) => {
      signal.throwIfAborted();
      const child = startChild("git", args, { cwd, env: { ...env, ...OFFLINE }, stdio: ["ignore", "pipe", "ignore"] });
      const kill = (): void => child.kill();
      let output = "";
      signal.addEventListener("abort", kill);
      child.process.stdout?.setEncoding("utf8").on("data", (chunk: string) => {
        output += chunk;
        if (output.length > MOST_OUTPUT) kill();
      });
      child.process.on("error", () => resolve({ code: null, output }));
      child.process.on("close", (code) => {
        signal.removeEventListener("abort", kill);
        resolve({ code, output });
      });
    });
}
