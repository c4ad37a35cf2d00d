// A stand-in for the Pulumi Cloud API on loopback: the calls that the CLI's client (pkg/backend/httpstate/client) makes to publish
// and enable a policy pack, and to deploy and export a stack. It has one user and one organisation, and each stack is in every policy group.
const { randomUUID } = require("node:crypto");
const { once } = require("node:events");
const http = require("node:http");
const { buffer } = require("node:stream/consumers");
const { gunzipSync } = require("node:zlib");

const ORGANISATION = "acme";
const ACCESS_TOKEN = "pul-access-token-must-never-be-printed";
const LEASE = "lease-of-an-update";

class Refusal extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

function found(value, what) {
  if (!value) throw new Refusal(404, `${what} not found`);
  return value;
}

const STACK = "/api/stacks/:org/:project/:stack";
const PACK = "/api/orgs/:org/policypacks/:pack/versions/:version";
const stackOf = ({ cloud, params }) => found(cloud.stacks.get(`${params.project}/${params.stack}`), "Stack");
const packOf = ({ cloud, params }) => found(cloud.packs.get(`${params.pack}@${params.version}`), "Policy pack");
const nothing = () => undefined;

const decrypt = ({ cloud }, ciphertext) => found(cloud.secrets.get(ciphertext), "Ciphertext");

function startRun(call) {
  const { cloud } = call;
  // An engine reads the state once, after it has registered its run. Any later export is a pack's.
  stackOf(call).engineHasRead = false;
  cloud.events = [];
  return {
    updateID: randomUUID(),
    requiredPolicies: [...cloud.enabled.values()].map((pack) => ({ ...pack, exceptions: cloud.exceptions })),
  };
}

function exportState(call) {
  const stack = stackOf(call);
  const { cloud } = call;
  if (stack.engineHasRead) {
    cloud.packExports++;
    const fault = cloud.exportFaults.length > 1 ? cloud.exportFaults.shift() : cloud.exportFaults[0];
    if (fault === "silence") return new Promise(nothing);
    if (fault) throw new Refusal(fault, http.STATUS_CODES[fault]);
  }
  stack.engineHasRead = true;
  return stack.state;
}

function enablePack({
  cloud,
  params: { group },
  body: {
    addPolicyPack: { name, versionTag, config },
  },
}) {
  const pack = [...cloud.packs.values()].findLast(
    (each) => each.complete && each.name === name && (!versionTag || each.versionTag === versionTag),
  );
  const { version, displayName, location } = found(pack, "Policy pack");
  cloud.enabled.set(name, {
    name,
    version,
    versionTag: pack.versionTag,
    displayName,
    packLocation: location,
    config,
    group,
  });
}

function createPack({ cloud, body }) {
  const key = `${body.name}@${body.versionTag}`;
  if (cloud.packs.get(key)?.complete) throw new Refusal(409, "This version of the policy pack is already published");
  const pack = {
    ...body,
    version: cloud.packs.size + 1,
    location: `${cloud.url}/storage/${body.name}/${body.versionTag}`,
  };
  cloud.packs.set(key, pack);
  return { version: pack.version, uploadURI: pack.location };
}

const ROUTES = {
  "GET /api/capabilities": () => ({ capabilities: [] }),
  "GET /api/user": () => ({ githubLogin: "operator", organizations: [{ githubLogin: ORGANISATION }] }),
  "GET /api/user/organizations/default": () => ({ GitHubLogin: ORGANISATION }),

  "POST /api/orgs/:org/policypacks": createPack,
  "PUT /storage/:pack/:version": (call) => void (packOf(call).tarball = call.body),
  "GET /storage/:pack/:version": (call) => packOf(call).tarball,
  [`POST ${PACK}/complete`]: (call) => void (packOf(call).complete = true),
  [`GET ${PACK}`]: (call) => ({ ...packOf(call), tarball: undefined }),
  [`GET ${PACK}/schema`]: (call) => ({
    configSchema: Object.fromEntries(
      packOf(call)
        .policies.filter((policy) => policy.configSchema)
        .map((policy) => [policy.name, policy.configSchema]),
    ),
  }),
  "GET /api/orgs/:org/policy/exceptions": ({ cloud }) => {
    if (!cloud.listsExceptions) throw new Refusal(403, "Forbidden");
    const entries = Object.entries(cloud.exceptions);
    return { exceptions: entries.map(([id, exception]) => ({ id, status: "active", ...exception })) };
  },
  "PATCH /api/orgs/:org/policygroups/:group": enablePack,
  "GET /api/orgs/:org/policygroups/:group": ({ params }) => ({ name: params.group }),

  "POST /api/stacks/:org/:project": ({ cloud, params, body }) => {
    const summary = { orgName: params.org, projectName: params.project, stackName: body.stackName, tags: body.tags };
    cloud.stacks.set(`${params.project}/${body.stackName}`, { summary, state: { version: 3, deployment: {} } });
    return {};
  },
  [`GET ${STACK}`]: (call) => stackOf(call).summary,
  [`GET ${STACK}/export`]: exportState,
  [`POST ${STACK}/encrypt`]: ({ cloud, body }) => {
    const ciphertext = Buffer.from(randomUUID()).toString("base64");
    cloud.secrets.set(ciphertext, body.plaintext);
    return { ciphertext };
  },
  [`POST ${STACK}/decrypt`]: (call) => ({ plaintext: decrypt(call, call.body.ciphertext) }),
  [`POST ${STACK}/batch-decrypt`]: (call) => ({
    plaintexts: Object.fromEntries(call.body.ciphertexts.map((text) => [text, decrypt(call, text)])),
  }),
  [`POST ${STACK}/decrypt/log-batch-decryption`]: nothing,

  [`POST ${STACK}/preview`]: startRun,
  [`POST ${STACK}/update`]: startRun,
  [`POST ${STACK}/refresh`]: startRun,
  [`POST ${STACK}/destroy`]: startRun,
  [`POST ${STACK}/update/:run`]: () => ({ version: 1, token: LEASE }),
  [`POST ${STACK}/update/:run/renew_lease`]: () => ({ token: LEASE }),
  [`PATCH ${STACK}/update/:run/checkpoint`]: (call) => void (stackOf(call).state = call.body),
  [`POST ${STACK}/update/:run/events/batch`]: ({ cloud, body }) => void cloud.events.push(...body.events),
  [`POST ${STACK}/update/:run/complete`]: nothing,
};

const PATTERNS = Object.entries(ROUTES).map(([route, handler]) => [
  new RegExp(`^${route.replace(/:(\w+)/g, "(?<$1>[^/]+)")}$`),
  handler,
]);

async function answer(cloud, request) {
  const route = `${request.method} ${new URL(request.url, cloud.url).pathname}`;
  const { authorization, "content-encoding": encoding } = request.headers;
  const raw = await buffer(request);
  const isApi = request.url.startsWith("/api/"); // storage is reached by a presigned URL
  if (isApi && ![`token ${ACCESS_TOKEN}`, `update-token ${LEASE}`].includes(authorization))
    throw new Refusal(401, "Unauthorized");

  const [pattern, handler] = PATTERNS.find(([each]) => each.test(route)) ?? [];
  if (!handler) {
    cloud.unknownRoutes.push(route);
    throw new Refusal(404, "Not found");
  }
  const body = isApi && raw.length ? JSON.parse(encoding === "gzip" ? gunzipSync(raw) : raw) : raw;
  return handler({ cloud, params: pattern.exec(route).groups, body });
}

/**
 * Starts the stand-in. What it has received is in its fields. `exportFaults` holds the answers to a pack's next exports, of which
 * the last one stays: an HTTP status, "silence", or undefined for the state itself.
 */
async function startCloud() {
  const server = http.createServer(async (request, response) => {
    try {
      const result = await answer(cloud, request);
      response.statusCode = result === undefined ? 204 : 200;
      response.end(Buffer.isBuffer(result) ? result : JSON.stringify(result));
    } catch (error) {
      response.statusCode = error instanceof Refusal ? error.code : 500;
      response.end(JSON.stringify({ code: response.statusCode, message: error.message }));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const cloud = {
    url: `http://127.0.0.1:${server.address().port}`,
    packs: new Map(),
    enabled: new Map(),
    stacks: new Map(),
    secrets: new Map(),
    /** The engine events of the latest run. */
    events: [],
    /** Policy exceptions, by their IDs. */
    exceptions: {},
    listsExceptions: true,
    exportFaults: [],
    packExports: 0,
    unknownRoutes: [],
    close: () => server.close().closeAllConnections(),
  };
  return cloud;
}

module.exports = { ACCESS_TOKEN, ORGANISATION, startCloud };
