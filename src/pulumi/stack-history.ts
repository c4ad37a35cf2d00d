import { CannotJudge } from "../model/errors";
import { isRecord, knownText, valueAt, type Properties } from "../model/values";
import { withoutOptions } from "./export-stack";
import type { Invocation } from "./invocation";
import { runPulumi } from "./pulumi-cli";

const PAGE_SIZE = 20;
const MOST_PAGES = 5;
/** A refresh takes nothing from the program, so its commit says nothing of what is deployed. */
const DEPLOYING = ["update", "resource-import"];
const CHANGING = /^(create|update|delete|replace|import)/;
/** The caller's signal ends the command sooner. */
const TIMEOUT_MS = 3_600_000;

/** Where an update came from, as Pulumi recorded it. */
export interface Origin {
  readonly commit: string;
  readonly branch: string | undefined;
  readonly author: string | undefined;
}

export interface Origins {
  /** Of the last update that changed the stack and succeeded, and of those that have since changed it and failed. */
  readonly last: readonly Origin[];
  /** The commits that were deployed before any of those, as far as the same page of the history goes. */
  readonly earlier: readonly string[];
}

export async function lastOrigins(invocation: Invocation, signal: AbortSignal): Promise<Origins> {
  const last: Origin[] = [];
  for (let page = 1; page <= MOST_PAGES; page++) {
    const updates = await historyPage(invocation, page, signal);
    for (const update of updates.filter(hasChanged)) {
      last.push(...originOf(update));
      if (update.result === "succeeded") return { last, earlier: deployedBefore(last, updates) };
    }
    if (updates.length < PAGE_SIZE) break;
  }
  return { last, earlier: [] };
}

/** A rollback deploys a commit for a second time, so it is the first time that counts. */
function deployedBefore(origins: readonly Origin[], updates: readonly Properties[]): string[] {
  const deployments = updates.filter(({ kind, result }) => kind === "update" && result === "succeeded");
  const commits = deployments.flatMap(originOf).map(({ commit }) => commit);
  const first = commits.findLastIndex((each) => origins.some(({ commit }) => commit === each));
  return first < 0 ? [] : commits.slice(first + 1);
}

async function historyPage(invocation: Invocation, page: number, signal: AbortSignal): Promise<Properties[]> {
  const { cli, stackArgument } = invocation;
  const args = ["stack", "history", "--json", `--stack=${stackArgument}`, `--page-size=${PAGE_SIZE}`, `--page=${page}`];
  const env = withoutOptions(cli.env ?? {});
  const { ok, stdout, failure } = await runPulumi({ ...cli, env, args, timeoutMs: TIMEOUT_MS, signal });
  if (!ok) throw new CannotJudge(failure);
  try {
    const updates: unknown = JSON.parse(stdout.toString());
    if (Array.isArray(updates)) return updates.filter(isRecord);
  } catch {
    // The parser's error quotes the text, which holds the stack's configuration.
  }
  throw new CannotJudge("`pulumi stack history` wrote no list of updates");
}

function hasChanged({ kind, resourceChanges }: Properties): boolean {
  const counts = Object.entries(isRecord(resourceChanges) ? resourceChanges : {});
  return DEPLOYING.includes(knownText(kind) ?? "") && counts.some(([op, count]) => CHANGING.test(op) && count !== 0);
}

function originOf({ environment }: Properties): Origin[] {
  const text = (key: string): string | undefined => knownText(valueAt(environment, key));
  const commit = text("git.head") ?? "";
  // It becomes an argument of git's.
  if (!/^[0-9a-f]{40,64}$/.test(commit)) return [];
  return [{ commit, branch: text("git.headName")?.replace(/^refs\/heads\//, ""), author: text("git.author") }];
}
