// Only for commands that change no file: `npm prefix`, `poetry env info` and `python3 -c`. Other package managers can write.
import { startChild } from "../os/start-child";
import type { Context } from "./types";

const TIMEOUT_MS = 20_000;
const MOST_BYTES = 64 * 1024 * 1024;

/** What a language's own tool prints: "" if it fails, and nothing if it is not installed. Its errors may quote a URL, and are dropped. */
export async function askTool(
  tool: string,
  args: readonly string[],
  cwd: string,
  context: Context,
): Promise<string | undefined> {
  try {
    return await outputOf(tool, args, cwd, { ...context.env, PYTHONIOENCODING: "utf-8" });
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ENOENT" ? undefined : "";
  }
}

function outputOf(tool: string, args: readonly string[], cwd: string, env: NodeJS.ProcessEnv): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = startChild(tool, args, { cwd, env, stdio: ["ignore", "pipe", "ignore"] });
    const timer = setTimeout(() => child.kill(), TIMEOUT_MS);
    const chunks: Buffer[] = [];
    let size = 0;
    child.process.stdout?.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > MOST_BYTES) child.kill();
      else chunks.push(chunk);
    });
    child.process.on("error", reject);
    child.process.on("close", (code) => {
      clearTimeout(timer);
      resolve(code === 0 && size <= MOST_BYTES ? Buffer.concat(chunks).toString() : "");
    });
  });
}
