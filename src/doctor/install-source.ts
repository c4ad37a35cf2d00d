import type { Sources } from "../model/questions";
import type { Invocation } from "../pulumi/invocation";

/** The doctor is loaded only once a run has a downgrade. */
export function installSource({ project, cli }: Invocation): Sources {
  if (!project.file) return {};
  return { install: async (about) => (await import("./install-fix.js")).installFix(project.cwd, about, cli.env ?? {}) };
}
