import { movingVersion } from "../src/forecast/transitions";
import type { Rule } from "../src/judge/rule";
import { isProviderType, packageOf } from "../src/model/urn";
import { parseVersion, versionOf } from "../src/model/versions";
import { capitalised } from "../src/model/words";
import { installAdvice } from "../src/report/advice";
import { underProvider, withComponent } from "../src/report/versions";
import { providerLabel } from "../src/report/words";
import { text } from "../src/settings/schema";

interface Withdrawal {
  readonly package: string;
  readonly version: string;
  readonly use: string;
  readonly reason?: string;
}

interface Options {
  readonly withdrawn: readonly Withdrawal[];
}

const KNOWN: readonly Withdrawal[] = [
  {
    package: "kubernetes",
    version: "4.5.0",
    use: "4.5.1",
    reason: "moving to it replaces the provider, and so deletes every resource under it",
  },
];

function withdrawal(
  name: string,
  version: string | undefined,
  { withdrawn = [] }: Partial<Options>,
): Withdrawal | undefined {
  return [...withdrawn, ...KNOWN].find(
    (row) => row.package === name && version !== undefined && parseVersion(row.version)?.version === version,
  );
}

export function substituteFor(name: string, version: string, options: Partial<Options>): string | undefined {
  return parseVersion(withdrawal(name, version, options)?.use ?? "")?.version;
}

export const noWithdrawnProvider: Rule<Options> = {
  name: "no-withdrawn-provider",
  title: "No withdrawn provider",
  description: "A stack must not move to a provider release that was withdrawn.",
  level: "mandatory",
  severity: "critical",
  remediation: "Install the substitute release that the message names.",
  link: "https://www.pulumi.com/docs/iac/concepts/options/",
  compares: true,
  options: {
    withdrawn: {
      type: "array",
      description: "More releases to refuse, besides kubernetes 4.5.0.",
      items: {
        type: "object",
        additionalProperties: false,
        required: ["package", "version", "use"],
        properties: {
          package: text("The provider package."),
          version: text("The release to refuse.", "semver"),
          use: text("The release to use.", "semver"),
          reason: text("Why."),
        },
      },
    },
  },

  onResource({ proposed, versionMove: move }, run, options) {
    const provider = move?.to ?? (isProviderType(proposed.type) ? proposed : undefined);
    if (!provider) return undefined;
    const [name, version = ""] = [packageOf(provider.type), versionOf(provider)];
    const row = withdrawal(name, version, options);
    if (!row || !run.isFirst(this, provider.urn, move?.from.id ?? "")) return undefined;

    const { stack } = run.world;
    const peers = stack.providers.filter((other) => other.type === provider.type);
    const use = substituteFor(name, version, options) ?? row.use;
    const component = stack.broughtBy(provider);
    if (!move && peers.some((other) => versionOf(other) === version))
      return void run.notice(`This stack is on ${name} ${version}, which was withdrawn. Move to ${use}.`);
    const from = move?.from ?? peers.find((other) => stack.under(other).length);
    return {
      urn: provider.urn,
      summary: `${capitalised(withComponent(providerLabel(provider), component))} will use ${name} ${version}, which was withdrawn${row.reason ? `: ${row.reason}` : ""}.`,
      ...(from && underProvider(from, run.world, "At risk is")),
      advice: installAdvice(name, use, component),
      // A new provider is met before the resources that move to it, and one waiver has to cover both.
      transition: move?.inPlace
        ? movingVersion(this.name, "withdrawn", move)
        : { policy: this.name, verb: "withdrawn", subject: `${name}-${version}`, facts: [provider.urn, version] },
      versions: { package: name, from: from && versionOf(from), to: version },
    };
  },
};
