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
export async function doctor(options: DoctorOptions): Promise<{ output: string; exitCode: 0 | 1 | 2 }> {
  const report = await examine(options.directory, options.stack, process.env);
  const output = options.format === "json" ? json(report) : renderText(report, options.colour);
  return { output, exitCode: EXIT_CODES[report.verdict] };
}
