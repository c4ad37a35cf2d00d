import { createRequire, Module } from "node:module";

/** It packs a function with its dependencies, which no policy does, and for that it loads most of npm's installer. */
const UNUSED = "@pulumi/pulumi/runtime/closure/codePaths";

/** Takes half a second off the policy SDK's start. Call it before that loads, and only in a process that runs no code of a user's. */
export function lightenSdk(): void {
  const asSdk = createRequire(require.resolve("@pulumi/policy"));
  try {
    const file = asSdk.resolve(UNUSED);
    asSdk.cache[file] ??= Object.assign(new Module(file), { loaded: true });
  } catch {
    // An SDK that has no such file loads whole.
  }
}
