// The commands that can delete an object, and that take no pack. Holdfast cannot judge them, so it says that.
import type { CommandLine } from "../pulumi/command-line";

interface Unjudged {
  readonly command: string;
  /** One of each of these lists is among its arguments. */
  readonly needs: readonly (readonly string[])[];
  readonly title: string;
  readonly why: string;
}

const REMOTE = "It runs in Pulumi Cloud, where only an enforced pack is asked, and never about a destroy.";

/** As of 3.277. A test holds this against the CLI's own list of commands. */
const UNJUDGED: readonly Unjudged[] = [
  { command: "do", needs: [["delete"]], title: "do … delete", why: "It deletes the resource with all that is in it." },
  { command: "do", needs: [["patch", "upsert"]], title: "do", why: "A change can replace the resource." },
  {
    command: "deployment",
    needs: [["run"], ["update", "destroy", "remediate-drift"]],
    title: "deployment run",
    why: REMOTE,
  },
  {
    command: "stack",
    needs: [["schedule"], ["new", "create", "setup", "edit", "update", "modify"]],
    title: "stack schedule",
    why: REMOTE,
  },
  { command: "delivery", needs: [["register"]], title: "delivery register", why: REMOTE },
  { command: "neo", needs: [], title: "neo", why: "It can update a stack with no local pack." },
  { command: "api", needs: [], title: "api", why: "A call can start a deployment or a destroy." },
];

/** It looks at all the arguments, since these commands have flags that Holdfast cannot tell from their values. */
export function unjudgedNotice(line: CommandLine, args: readonly string[]): string | undefined {
  const row = UNJUDGED.find(
    ({ command, needs }) =>
      command === line.command && needs.every((words) => words.some((word) => args.includes(word))),
  );
  return row && `Holdfast: \`pulumi ${row.title}\` is not judged. ${row.why}`;
}
