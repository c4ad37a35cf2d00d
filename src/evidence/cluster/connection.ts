import * as http from "node:http";
import * as https from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import { textAt } from "../../kubernetes/live-objects";
import { CannotJudge } from "../../model/errors";
import { LIMITS, megabytes } from "../../model/limits";
import { isRecord, type Properties } from "../../model/values";
import { credentialsFor } from "./credentials";
import type { Login } from "./login";
import { agentFor, proxyFor } from "./proxy";

export interface Request {
  readonly path: string;
  readonly accept?: string;
  /** For an error: "list persistentvolumeclaims". */
  readonly purpose: string;
  /** The name of the one object that is asked for. */
  readonly name?: string;
  readonly signal: AbortSignal;
}

/** The one way to a cluster, and it can only GET. Null, if Kubernetes itself says that it has no object of that name. */
export type Get = (request: Request) => Promise<Properties | null>;

export const NOT_KUBERNETES = "the server's reply is not one of Kubernetes";
/** As many as client-go makes. The question's deadline can end them sooner. */
const MOST_RETRIES = 10;

/** Logs in. `closed` ends the credential plugin and every socket. */
export async function connect(
  login: Login,
  place: { env: NodeJS.ProcessEnv; folder: string },
  closed: AbortSignal,
): Promise<Get> {
  const address = textAt(login.cluster.fields, "server").replace(/^(?!\w+:\/\/)/, "https://");
  const proxy = textAt(login.cluster.fields, "proxy-url");
  if (!/^https?:/i.test(address) || !URL.canParse(address) || (proxy && !URL.canParse(proxy)))
    throw new CannotJudge("the kubeconfig's server or proxy is not a URL");
  const server = new URL(address);
  const secure = server.protocol === "https:";
  // Like client-go, it sends no credentials in the clear.
  const credentials = secure ? await credentialsFor(login, place, closed) : {};
  const agent = await agentFor(server, proxy || proxyFor(server, place.env), closed);
  closed.addEventListener("abort", () => agent.destroy());

  return async ({ path, accept = "application/json", purpose, name, signal }) => {
    const headers = { ...credentials.headers, Accept: accept, "User-Agent": "holdfast" };
    const options = { ...credentials, headers, agent, signal, path: server.pathname.replace(/\/+$/, "") + path };
    const send = (): Promise<http.IncomingMessage> =>
      new Promise((resolve, reject) => {
        closed.throwIfAborted();
        (secure ? https : http).get(server, options, resolve).on("error", reject);
      });
    try {
      const response = await retryingWhileBusy(send, signal);
      if (response.statusCode === 200) return parse(await bodyOf(response));
      if (response.statusCode === 404 && name !== undefined && saysNotFound(await bodyOf(response), name)) return null;
      // An error's body is never printed: a proxy or a webhook can put anything in it.
      response.resume();
      throw new CannotJudge(refusal(response.statusCode, purpose));
    } catch (error) {
      if (error instanceof CannotJudge) throw error;
      if (signal.aborted || closed.aborted) throw new CannotJudge("it did not answer in time");
      const code = /^[A-Z_]{3,50}$/.exec(String((error as NodeJS.ErrnoException).code))?.[0];
      throw new CannotJudge(`the connection failed${code ? ` (${code})` : ""}`);
    }
  };
}

async function retryingWhileBusy(
  send: () => Promise<http.IncomingMessage>,
  signal: AbortSignal,
): Promise<http.IncomingMessage> {
  let response = await send();
  for (let retries = 0; response.statusCode === 429 && retries < MOST_RETRIES; retries++) {
    response.resume();
    const seconds = /^\d{1,4}$/.exec(response.headers["retry-after"] ?? "")?.[0] ?? 1;
    await sleep(Number(seconds) * 1000, undefined, { signal });
    response = await send();
  }
  return response;
}

/** A gateway has a 404 of its own, and so has the API server for a path that it does not serve. Neither names the object. */
function saysNotFound(body: string, name: string): boolean {
  try {
    const status = parse(body);
    return status.kind === "Status" && status.reason === "NotFound" && textAt(status, "details", "name") === name;
  } catch {
    return false;
  }
}

function refusal(status: number | undefined, purpose: string): string {
  if (status === 401) return "it refused the provider's credentials";
  return status === 403 ? `the provider's credentials may not ${purpose}` : `it answered with status ${status}`;
}

async function bodyOf(response: http.IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > LIMITS.clusterReplyBytes)
      throw new CannotJudge(`a reply is larger than ${megabytes(LIMITS.clusterReplyBytes)}`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

export function parse(text: string): Properties {
  try {
    const reply: unknown = JSON.parse(text);
    if (isRecord(reply)) return reply;
  } catch {
    // The parser's error quotes the text.
  }
  throw new CannotJudge(NOT_KUBERNETES);
}
