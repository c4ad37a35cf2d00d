// One comment on a pull request, through GitHub's REST API.
const { createHash } = require("node:crypto");

const PAGE_SIZE = 100;
const MOST_PAGES = 100;
const TIMEOUT_MS = 30_000;
const READ_ONLY = "The token needs `pull-requests: write`, which it never has for a fork or for Dependabot";

async function call({ api, token }, method, route, body) {
  const response = await fetch(`${api}${route}`, {
    method,
    headers: {
      accept: "application/vnd.github+json",
      authorization: `Bearer ${token}`,
      "content-type": "application/json",
    },
    body: body && JSON.stringify({ body }),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch((error) => {
    // Its message can quote a header.
    throw new Error(`GitHub could not be reached (${error.cause?.code ?? error.name})`);
  });
  if (response.ok) return response.json();
  await response.body?.cancel();
  const { status } = response;
  throw Object.assign(new Error(`GitHub answered ${status}${status === 403 ? `. ${READ_ONLY}` : ""}`), { status });
}

/** Anyone can copy the marker, and the author of a comment can edit it. So only the token's own comment counts. */
async function findComment(target, route, marker) {
  // A workflow's or an app's token may not ask who it is, and writes as a bot.
  const self = await call(target, "GET", "/user").catch((error) => {
    if (error.status !== 403) throw error;
  });
  const isOwn = ({ user, body }) => (self ? user?.id === self.id : user?.type === "Bot") && body?.startsWith(marker);
  for (let page = 1; page <= MOST_PAGES; page++) {
    const comments = await call(target, "GET", `${route}?per_page=${PAGE_SIZE}&page=${page}`);
    const own = comments.find(isOwn);
    if (own || comments.length < PAGE_SIZE) return own;
  }
  throw new Error(`the pull request has more than ${PAGE_SIZE * MOST_PAGES} comments`);
}

/** Writes the comment about `subject`, or rewrites the one that is there. */
async function keepComment(target, subject, text) {
  const marker = `<!-- holdfast ${createHash("sha256").update(JSON.stringify(subject)).digest("hex").slice(0, 16)} -->`;
  const issues = `/repos/${target.repository}/issues`;
  const thread = `${issues}/${target.number}/comments`;
  const own = await findComment(target, thread, marker);
  await call(target, own ? "PATCH" : "POST", own ? `${issues}/comments/${own.id}` : thread, `${marker}\n${text}`);
}

/** The verdict, and as many whole findings as fit. A cut inside a code block would let a name out of it. */
function shortened(report, mostBytes, where) {
  if (Buffer.byteLength(report) <= mostBytes) return report;
  const start = Buffer.from(report).toString("utf8", 0, mostBytes);
  const end = start.lastIndexOf("```\n\n#### ");
  const kept = end < 0 ? start.split("\n", 3).join("\n") : start.slice(0, end + 3);
  return `${kept}\n\nThe report is too long to show here. ${where} has all of it.\n`;
}

module.exports = { keepComment, shortened };
