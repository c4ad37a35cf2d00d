export type Language = "nodejs" | "python" | "go" | "dotnet" | "java" | "yaml";

const BY_RUNTIME: ReadonlyMap<unknown, Language> = new Map([
  ["nodejs", "nodejs"],
  ["bun", "nodejs"],
  ["python", "python"],
  ["go", "go"],
  ["dotnet", "dotnet"],
  ["java", "java"],
  ["yaml", "yaml"],
] as const);

/** What a fix needs to know of the program that it is for. */
export interface ProgramKind {
  /** Nothing, where the project does not say. */
  readonly language: () => Language | undefined;
  /** It is a function of an application that uses the Automation API. */
  readonly isInline: boolean;
}

export function languageOf(runtime: unknown): Language | undefined {
  return BY_RUNTIME.get(runtime);
}
