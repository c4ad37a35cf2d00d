// The engine moves a finding about a removed resource to the root Stack. So its exceptions cannot name one removal, and
// one that names the Stack would cover them all.
import { SETTINGS_POLICY } from "../judge/rulebook";
import { quoted, shortened } from "../model/escape";
import { parseUrn, ROOT_TYPE } from "../model/urn";
import { withoutFlags } from "../pulumi/flags";
import { runPulumi } from "../pulumi/pulumi-cli";
import type { Invocation } from "../pulumi/invocation";
import type { Finding } from "../report/finding";
import { toFinding } from "../report/message";
import { RULES } from "../run/rules";
import { spelledOut, type Exception } from "../settings/config-file";

const LIST_MS = 30_000;

/**
 * For each finding that would pass under an exception for the Stack, one that does not. `left` holds the URNs that stay,
 * and `local` the exceptions in the pack's file, unless the pack is enforced.
 */
export async function overreaching(
  findings: readonly Finding[],
  left: ReadonlySet<string>,
  local: readonly Exception[] | undefined,
  invocation: Invocation | undefined,
): Promise<Finding[]> {
  const rule = RULES.find(({ name }) => name === SETTINGS_POLICY);
  const moved = findings.filter(({ level, urn }) => level === "mandatory" && urn !== "" && !left.has(urn));
  if (!rule || !invocation || !moved.length) return [];
  const wide = (local ?? (await exceptionsInCloud(invocation))).filter(
    ({ urn }) => left.has(urn) && parseUrn(urn)?.type === ROOT_TYPE,
  );
  return moved.flatMap(({ policy, urn, summary, waiver }) => {
    const id = wide.find((each) => each.policy === policy)?.id;
    if (id === undefined) return [];
    const violation = {
      summary: `${summary} The exception ${quoted(id)} does not cover that: it targets the Stack, and would let every removal through.`,
      advice: [
        `To let this one through, ${local ? "make the target" : "ask for a central waiver for"} ${shortened(urn)}`,
      ],
    };
    return toFinding(rule, "mandatory", violation, [], waiver);
  });
}

/** None, where the CLI or the backend has no exceptions, or will not list them. */
async function exceptionsInCloud({ cli, stack: { organisation, project, stack } }: Invocation): Promise<Exception[]> {
  const args = ["policy", "exception", "list", `--org=${organisation}`, `--stack=${project}/${stack}`, "--output=json"];
  try {
    const { stdout } = await runPulumi({ ...cli, env: withoutFlags(cli.env ?? {}), args, timeoutMs: LIST_MS });
    const { exceptions } = JSON.parse(stdout.toString()) as { exceptions: { id: string }[] };
    return exceptions.flatMap((each) => spelledOut(each.id, each));
  } catch {
    return [];
  }
}
