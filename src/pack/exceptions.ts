// The engine takes a finding about a removed resource, or one from before an update's first step, for the root Stack's. So
// its exceptions cannot name that finding's resource, and one that names the Stack would cover them all.
import { SETTINGS_POLICY } from "../judge/rulebook";
import { quoted, shortened } from "../model/escape";
import { parseUrn, ROOT_TYPE } from "../model/urn";
import { withoutFlags } from "../pulumi/flags";
import type { Invocation } from "../pulumi/invocation";
import { runPulumi } from "../pulumi/pulumi-cli";
import type { Finding } from "../report/finding";
import { toFinding } from "../report/message";
import type { Notices } from "../report/notices";
import { spelledOut, type Exception } from "../settings/config-file";

const LIST_MS = 30_000;
/** A CLI or a backend that answers so has no exceptions at all. */
const HAS_NONE = /unknown (command|flag)|\[404\]/;
/** Its findings can have several causes, of which they name the first. */
const REMOVAL_POLICY = "no-guarded-removal";

/**
 * Such findings as they are to be reported: less those that an exception for their resource covers, and with a second one
 * under another policy for each that an exception for the Stack would let through. `local` holds the exceptions in the
 * pack's file, unless the pack is enforced.
 */
export async function underExceptions(
  findings: readonly Finding[],
  local: readonly Exception[] | undefined,
  invocation: Invocation | undefined,
  notices: Notices,
): Promise<readonly Finding[]> {
  const [blocking] = findings.filter(({ level }) => level === "mandatory");
  if (!invocation || !blocking) return findings;
  const exceptions = local ?? (await exceptionsInCloud(invocation));
  if (!exceptions) {
    const summary = `${blocking.summary} Holdfast cannot list the stack's policy exceptions, so none for the Stack lets that through.`;
    return [...findings, underSettings(blocking, summary, "ask for a central waiver for")];
  }

  const isOfStack = ({ urn }: Exception): boolean => {
    const { type, project, stack } = parseUrn(urn) ?? {};
    return type === ROOT_TYPE && project === invocation.stack.project && stack === invocation.stack.stack;
  };
  return findings.flatMap((finding) => {
    const own = finding.level === "mandatory" ? exceptions.filter(({ policy }) => policy === finding.policy) : [];
    const exact = finding.policy === REMOVAL_POLICY ? undefined : own.find(({ urn }) => urn === finding.urn);
    if (exact) {
      notices.say(`Let through by the exception ${quoted(exact.id)}, ${quoted(exact.reason)}. ${finding.summary}`);
      return [];
    }
    const wide = own.find(isOfStack);
    if (!wide) return [finding];
    const summary = `${finding.summary} The exception ${quoted(wide.id)} does not cover that: it targets the Stack, and would let every such change through.`;
    return [finding, underSettings(finding, summary, local ? "make the target" : "ask for a central waiver for")];
  });
}

function underSettings({ urn, waiver }: Finding, summary: string, way: string): Finding {
  const advice = [`To let this one through, ${way} ${shortened(urn)}`];
  return toFinding({ name: SETTINGS_POLICY, level: "mandatory" }, "mandatory", { summary, advice }, { waiver });
}

/** Nothing, where the backend may have some and does not list them. */
async function exceptionsInCloud({ cli, stack, isSelfManaged }: Invocation): Promise<Exception[] | undefined> {
  if (isSelfManaged) return [];
  const scope = [`--org=${stack.organisation}`, `--stack=${stack.project}/${stack.stack}`];
  const args = ["policy", "exception", "list", ...scope, "--output=json"];
  try {
    const env = withoutFlags(cli.env ?? {});
    const { ok, stdout, complaint } = await runPulumi({ ...cli, env, args, timeoutMs: LIST_MS });
    if (!ok) return HAS_NONE.test(complaint) ? [] : undefined;
    const { exceptions } = JSON.parse(stdout.toString()) as { exceptions: { id: string; status?: string }[] };
    return exceptions
      .filter(({ status = "active" }) => status === "active")
      .flatMap((each) => spelledOut(each.id, each));
  } catch {
    return undefined;
  }
}
