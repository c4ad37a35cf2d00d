// No JSON output of a preview holds its secrets, and only a pack is shown them. So a pack hands them to the command that
// started that preview, over loopback. They never reach a file or the engine's log.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { connect, createServer, type AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { isRecord, type Properties } from "../model/values";

/** `port token` */
export const SECRETS_VARIABLE = "HOLDFAST_SECRETS_TO";
const LOOPBACK = "127.0.0.1";
const TIMEOUT_MS = 30_000;

/** Runs a preview with the variables that `start` is given. Returns, by URN, the inputs that hold a secret, with their marks. */
export async function receiveSecretInputs(
  start: (variables: NodeJS.ProcessEnv) => Promise<unknown>,
): Promise<Properties> {
  const token = randomUUID();
  let inputs: Properties = {};
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    socket.unref();
    json(socket)
      .then((message) => {
        if (isRecord(message) && message.token === token && isRecord(message.inputs)) inputs = message.inputs;
      })
      // Whatever else connects has nothing to say here.
      .catch(() => undefined)
      .finally(() => socket.destroy());
  });
  await once(server.listen(0, LOOPBACK), "listening");
  try {
    await start({ [SECRETS_VARIABLE]: `${(server.address() as AddressInfo).port} ${token}` });
    return inputs;
  } finally {
    server.close();
  }
}

/** If this fails, the secrets stay masked, and what they could change is a "may". */
export function sendSecretInputs(inputs: ReadonlyMap<string, Properties>, address: string): Promise<void> {
  const [port, token] = address.split(" ");
  return new Promise((resolve) => {
    const socket = connect({ host: LOOPBACK, port: Number(port), timeout: TIMEOUT_MS });
    socket.on("timeout", () => socket.destroy()).on("error", () => socket.destroy());
    socket.on("close", () => resolve()).resume();
    socket.end(JSON.stringify({ token, inputs: Object.fromEntries(inputs) }));
  });
}
