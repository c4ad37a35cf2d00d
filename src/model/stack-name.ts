import { matchesGlob } from "./glob";

export interface StackName {
  /** A saved preview does not name it. */
  readonly organisation?: string | undefined;
  readonly project: string;
  readonly stack: string;
}

export function fullName({ organisation, project, stack }: StackName): string {
  return [organisation ?? [], project, stack].flat().join("/");
}

/**
 * A pattern is `stack`, `project/stack` or `organisation/project/stack`, and `*` stays within its part.
 * Where the organisation is not known, a pattern for one must name the project in full, or it would match every organisation's stacks.
 */
export function matchesStack(pattern: string, { organisation, project, stack }: StackName): boolean {
  const parts = pattern.split("/").reverse();
  const names = [stack, project, organisation ?? (parts[1] === project ? parts[2] : undefined) ?? ""];
  return parts.length <= names.length && parts.every((part, index) => matchesGlob(part, names[index] ?? ""));
}

export function matchesAnyStack(patterns: readonly string[], stack: StackName): boolean {
  return patterns.some((pattern) => matchesStack(pattern, stack));
}

/** Where a run's configuration is, as far as a plain `pulumi config` would not find it. */
export interface ConfigPlace {
  readonly stack?: string | undefined;
  readonly file?: string | undefined;
}
