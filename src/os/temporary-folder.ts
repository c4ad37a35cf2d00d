// A child's temporary files can hold credentials, and one that is killed does not remove them. So it gets a folder of its own.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";

/** Only this user can enter it. It lies where a child with this environment would have put its files. */
export function makeTemporaryFolder(env: NodeJS.ProcessEnv): string {
  return mkdtempSync(path.join(temporaryRoot(env), "holdfast-"));
}

export function temporaryRoot(env: NodeJS.ProcessEnv): string {
  return path.resolve(env.TMPDIR || tmpdir());
}

export function withTemporaryFolder(env: NodeJS.ProcessEnv, folder: string): NodeJS.ProcessEnv {
  return { ...env, TMPDIR: folder, TMP: folder, TEMP: folder };
}

export function removeTemporaryFolder(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true, maxRetries: 2 });
  } catch {
    // Nothing more can be done, and the child's result still counts.
  }
}
