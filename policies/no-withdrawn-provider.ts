import { movingVersion } from "../src/losses/waiver-keys";
import { defineRule } from "../src/judge/rule";
import { substituteFor, withdrawal } from "../src/kubernetes/withdrawn";
import { isProviderType, packageOf } from "../src/model/urn";
import { versionOf } from "../src/model/versions";
import { capitalised } from "../src/model/words";
import { versionMoveOf } from "../src/plan/version-move";
import { installAdvice } from "../src/report/advice";
import { underProvider, withComponent } from "../src/report/versions";
import { providerLabel } from "../src/report/words";
import { text } from "../src/settings/schema";

export const noWithdrawnProvider = defineRule({
  name: "no-withdrawn-provider",
  title: "No withdrawn provider",
  description: "A stack must not move to a provider release that was withdrawn.",
  level: "mandatory",
  severity: "critical",
  remediation: "Install the substitute release that the message names.",
  link: "https://github.com/pulumi/pulumi-kubernetes/issues/2626",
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

  onStep(step, context) {
    const { proposed } = step;
    const move = versionMoveOf(step);
    const provider = move?.to ?? (isProviderType(proposed.type) ? proposed : undefined);
    if (!provider) return undefined;
    const [name, version = ""] = [packageOf(provider.type), versionOf(provider)];
    const row = withdrawal(name, version, context.options.withdrawn);
    if (!row || !context.isFirst(provider.urn, move?.from.id ?? "")) return undefined;

    const { stack } = context.run;
    const peers = stack.providers.filter((other) => other.type === provider.type);
    const use = substituteFor(name, version, context.options.withdrawn) ?? row.use;
    const component = stack.broughtBy(provider);
    if (!move && peers.some((other) => versionOf(other) === version))
      return void context.notices.remind(`This stack is on ${name} ${version}, which was withdrawn. Move to ${use}.`);
    const from = move?.from ?? peers.find((other) => stack.under(other).length);
    return {
      urn: provider.urn,
      summary: `${capitalised(withComponent(providerLabel(provider), component))} will use ${name} ${version}, which was withdrawn${row.reason ? `: ${row.reason}` : ""}.`,
      ...(from && underProvider(from, context.run, "At risk is")),
      advice: installAdvice(name, use, component, context.run),
      // A new provider is met before the resources that move to it, and one waiver has to cover both.
      key: move?.inPlace
        ? movingVersion("withdrawn", move)
        : { verb: "withdrawn", subject: `${name}-${version}`, facts: [provider.urn, version] },
      versions: { package: name, from: from && versionOf(from), to: version },
    };
  },
});
