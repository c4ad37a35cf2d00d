// One comment on a pull request, through GitHub's REST API.
import { createHash } from "node:crypto";

const PAGE_SIZE = 100;
const MOST_PAGES = 100;
const TIMEOUT_MS = 30_000;
const READ_ONLY = "The token needs `pull-requests: write`, which it never has for a fork or for Dependabot";

export interface PullRequest {
  readonly api: string;
  readonly repository: string;
  readonly number: number;
  readonly token: string;
}

interface User {
  readonly id: number;
  readonly type: string;
}

interface Comment {
  readonly id: number;
  readonly user?: User;
  readonly body?: string;
}

class Refused extends Error {
  constructor(readonly status: number) {
    super(`GitHub answered ${status}${status === 403 ? `. ${READ_ONLY}` : ""}`);
  }
}

async function call<Answer>(
  { api, token }: PullRequest,
  method: string,
  route: string,
  body?: string,
): Promise<Answer> {
  const response = await fetch(`${api}${route}`, {
    method,
    headers: {
      accept: "application/vnd.github+json",
      authorization: `Bearer ${token}`,
      "content-type": "application/json",
    },
    body: body && JSON.stringify({ body }),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch((error: Error & { cause?: { code?: string } }) => {
    // Its message can quote a header.
    throw new Error(`GitHub could not be reached (${error.cause?.code ?? error.name})`);
  });
  if (response.ok) return (await response.json()) as Answer;
  await response.body?.cancel();
  throw new Refused(response.status);
}

/** Anyone can copy the marker, and the author of a comment can edit it. So only the token's own comment counts. */
async function findComment(pull: PullRequest, route: string, marker: string): Promise<Comment | undefined> {
  // A workflow's or an app's token may not ask who it is, and writes as a bot.
  const self = await call<User>(pull, "GET", "/user").catch((error: unknown) => {
    if (error instanceof Refused && error.status === 403) return undefined;
    throw error;
  });
  const isOwn = ({ user, body = "" }: Comment): boolean =>
    (self ? user?.id === self.id : user?.type === "Bot") && body.startsWith(marker);
  for (let page = 1; page <= MOST_PAGES; page++) {
    const comments = await call<Comment[]>(pull, "GET", `${route}?per_page=${PAGE_SIZE}&page=${page}`);
    const own = comments.find(isOwn);
    if (own || comments.length < PAGE_SIZE) return own;
  }
  throw new Error(`the pull request has more than ${PAGE_SIZE * MOST_PAGES} comments`);
}

/** Rewrites the comment about `subject`. Where there is none, it writes one, unless `onlyRewrite` is set. */
export async function keepComment(
  pull: PullRequest,
  subject: readonly string[],
  text: string,
  { onlyRewrite = false } = {},
): Promise<void> {
  const marker = `<!-- holdfast ${createHash("sha256").update(JSON.stringify(subject)).digest("hex").slice(0, 16)} -->`;
  const issues = `/repos/${pull.repository}/issues`;
  const thread = `${issues}/${pull.number}/comments`;
  const own = await findComment(pull, thread, marker);
  if (own) await call(pull, "PATCH", `${issues}/comments/${own.id}`, `${marker}\n${text}`);
  else if (!onlyRewrite) await call(pull, "POST", thread, `${marker}\n${text}`);
}

/** The verdict, and as many whole findings as fit. A cut inside a code block would let a name out of it. */
export function cutToFit(report: string, mostBytes: number, where: string): string {
  if (Buffer.byteLength(report) <= mostBytes) return report;
  const start = Buffer.from(report).toString("utf8", 0, mostBytes);
  const end = start.lastIndexOf("```\n\n#### ");
  const kept = end < 0 ? start.split("\n", 3).join("\n") : start.slice(0, end + 3);
  return `${kept}\n\nThe report is too long to show here. ${where} has all of it.\n`;
}
