import { createInterface } from "node:readline";

/** Asks on the terminal, and shows nothing of what is typed. Nothing, after Ctrl-C or at the end of the input. */
export function askSecret(prompt: string): Promise<string | undefined> {
  // With no output it echoes nothing. It comes before the prompt, so that the terminal has stopped echoing too.
  const reader = createInterface({ input: process.stdin, terminal: true, historySize: 0 });
  const screen = process.stderr.isTTY ? process.stderr : process.stdout;
  screen.write(prompt);
  return new Promise((resolve) => {
    let typed: string | undefined;
    reader.once("line", (line) => {
      typed = line;
      reader.close();
    });
    reader.once("close", () => {
      screen.write("\n");
      resolve(typed);
    });
  });
}
