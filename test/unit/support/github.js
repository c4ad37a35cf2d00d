// Stands in for GitHub: its API for comments, on loopback, and the runner's way of starting the steps of action.yml.
const { execFile } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const os = require("node:os");
const path = require("node:path");
const { json } = require("node:stream/consumers");
const yaml = require("js-yaml");

const ROOT = path.join(__dirname, "../../..");
const ACTION = yaml.load(fs.readFileSync(path.join(ROOT, "action.yml"), "utf8"));
const BOT = { id: 1, type: "Bot" };
const PERSON = { id: 2, type: "User" };
const TOKENS = {
  "workflow-token": { user: BOT, writes: true },
  "fork-token": { user: BOT, writes: false },
  "personal-token": { user: PERSON, writes: true },
};

function answer(comments, { method, url, headers }, body) {
  const { user, writes } = TOKENS[headers.authorization?.replace("Bearer ", "")] ?? {};
  const { pathname, searchParams } = new URL(url, "http://localhost");
  if (!user) return [401];
  if (pathname === "/api/user") return user === BOT ? [403] : [200, user];
  if (method !== "GET" && !writes) return [403];
  if (body?.length > 65_536) return [422];
  const route = `${method} ${pathname.replace("/api/repos/acme/shop/issues/", "")}`;
  if (route === "GET 7/comments") {
    const [size, page] = [Math.min(searchParams.get("per_page") ?? 30, 100), searchParams.get("page") ?? 1];
    return [200, comments.slice((page - 1) * size, page * size)];
  }
  if (route === "POST 7/comments") return [201, comments[comments.push({ id: comments.length + 1, user, body }) - 1]];
  const edited = comments.find(({ id }) => route === `PATCH comments/${id}`);
  return edited ? [200, Object.assign(edited, { body })] : [404];
}

/** A pull request with no comments yet. Both the server and the folder go when the test ends. */
async function pullRequest(t) {
  const comments = [];
  const server = http.createServer(async (request, response) => {
    const sent = request.method === "GET" ? {} : await json(request);
    const [status, value = {}] = answer(comments, request, sent.body);
    response.writeHead(status).end(JSON.stringify(value));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const api = `http://127.0.0.1:${server.address().port}/api`;
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "holdfast-action-"));
  t.after(() => {
    server.close();
    fs.rmSync(scratch, { recursive: true, force: true });
  });

  /** Runs a step, by default the one that judges. `meanwhile` gets its process. */
  async function judge({
    cwd,
    inputs,
    env,
    step = ACTION.runs.steps.at(-1),
    meanwhile,
    event = { pull_request: { number: 7, head: { sha: "c0ffee" } } },
  }) {
    const [temp, files] = [fs.mkdtempSync(path.join(scratch, "temp-")), fs.mkdtempSync(path.join(scratch, "files-"))];
    const file = (name, text = "") => (fs.writeFileSync(path.join(files, name), text), path.join(files, name));
    const given = { "github-token": "workflow-token", ...inputs };
    const fill = (text) =>
      text.replace(/\$\{\{ inputs\.(\S+) \}\}/, (_, name) => given[name] ?? ACTION.inputs[name].default ?? "");
    const runner = {
      ...env,
      ...Object.fromEntries(Object.entries(step.env).map(([name, text]) => [name, fill(text)])),
      RUNNER_TEMP: temp,
      GITHUB_ACTION_PATH: ROOT,
      GITHUB_API_URL: api,
      GITHUB_SERVER_URL: "https://github.example",
      GITHUB_REPOSITORY: "acme/shop",
      GITHUB_RUN_ID: "42",
      GITHUB_EVENT_PATH: file("event.json", JSON.stringify(event)),
      GITHUB_OUTPUT: file("output"),
      GITHUB_STEP_SUMMARY: file("summary"),
    };
    const { code, log } = await new Promise((resolve, reject) => {
      const action = execFile(
        "bash",
        ["--noprofile", "--norc", "-eo", "pipefail", "-c", step.run],
        { cwd, env: runner },
        (error, stdout, stderr) => resolve({ code: error?.code ?? 0, log: stdout + stderr }),
      );
      meanwhile?.(action).catch(reject);
    });
    const [output, summary] = ["output", "summary"].map((name) => fs.readFileSync(path.join(files, name), "utf8"));
    return { code, log, summary, verdict: /^verdict=(.*)$/m.exec(output)?.[1], leftOver: fs.readdirSync(temp) };
  }
  return { comments, scratch, judge, goDown: () => server.close() };
}

module.exports = { ACTION, PERSON, pullRequest };
