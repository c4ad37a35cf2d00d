import { json } from "../model/escape";
import { examine } from "./examine";
import { renderText } from "./text";

export interface DoctorOptions {
  directory: string;
  stack?: string | undefined;
  format: "text" | "json";
  colour: boolean;
}

const EXIT_CODES = { pass: 0, block: 1, unknown: 2 } as const;

/** Says where each provider's version comes from, and whether the next preview would lower it. It changes nothing. */
export async function doctor({
  directory,
  stack,
  format,
  colour,
}: DoctorOptions): Promise<{ output: string; exitCode: 0 | 1 | 2 }> {
  const report = await examine(directory, stack, process.env);
  return {
    output: format === "json" ? json(report) : renderText(report, colour),
    exitCode: EXIT_CODES[report.verdict],
  };
}
