import { CORE_SCHEMA, dump, loadAll } from "js-yaml";
import { CannotJudge } from "../../model/errors";
import { LIMITS, megabytes } from "../../model/limits";
import type { Value } from "../../model/values";
import { startChild } from "../../os/start-child";
import type { Surroundings } from "./locate";

/** Passes documents through a Release's `postrender` command, as Helm does. What it prints can quote a secret. */
export async function postrender(
  command: string,
  documents: readonly Value[],
  { folder, env }: Surroundings,
  signal: AbortSignal,
): Promise<Value[]> {
  signal.throwIfAborted();
  const started = startChild(command, [], { cwd: folder, env, stdio: ["pipe", "pipe", "ignore"] });
  const child = started.process;
  const chunks: Buffer[] = [];
  let bytes = 0;
  let giveUp = (): void => undefined;
  try {
    await new Promise<void>((resolve, reject) => {
      const fail = (how: string): void => reject(new CannotJudge(`its postrender command ${how}`));
      signal.addEventListener("abort", (giveUp = () => fail("did not end in time")));
      child.on("error", ({ code }: NodeJS.ErrnoException) => fail(`could not be started (${code})`));
      child.on("close", (code, killer) => (code === 0 ? resolve() : fail(`failed (${killer ?? `exit code ${code}`})`)));
      child.stdout?.on("data", (chunk: Buffer) => {
        if ((bytes += chunk.length) <= LIMITS.pluginReplyBytes) chunks.push(chunk);
        else fail(`wrote more than ${megabytes(LIMITS.pluginReplyBytes)}`);
      });
      // A command need not read its input.
      child.stdin?.on("error", () => undefined);
      child.stdin?.end(documents.map((document) => `---\n${dump(document, { lineWidth: -1, noRefs: true })}`).join(""));
    });
  } finally {
    signal.removeEventListener("abort", giveUp);
    started.kill();
  }
  return documentsIn(Buffer.concat(chunks).toString());
}

function documentsIn(text: string): Value[] {
  try {
    const documents = loadAll(text, undefined, { json: true, schema: CORE_SCHEMA }) as Value[];
    if (documents.every((document) => typeof document === "object")) return documents;
  } catch {
    // The parser's error would quote the text.
  }
  throw new CannotJudge("its postrender command wrote something other than a manifest");
}
