import compare from "semver/functions/compare";
import { usersOwnProvider } from "../src/forecast/ownership";
import { defineRule } from "../src/judge/rule";
import { indexBy, memoised } from "../src/model/collections";
import { isProviderType, packageOf } from "../src/model/urn";
import { versionOf } from "../src/model/versions";
import { list } from "../src/model/words";
import { resourceLabel } from "../src/report/words";

export const consistentProviderVersions = defineRule({
  name: "consistent-provider-versions",
  title: "Consistent provider versions",
  description: "A stack should use one version of each provider.",
  level: "advisory",
  severity: "low",
  remediation: "Dedupe the provider's SDK. `holdfast doctor` names the package that brings each copy.",
  link: "https://www.pulumi.com/docs/iac/concepts/options/",
  compares: false,

  atEnd({ steps }, { world }) {
    const version = memoised(versionOf);
    const uses = steps.flatMap(({ proposed }) => {
      const provider = usersOwnProvider(proposed, world.stack);
      return provider && version(provider) ? [{ user: proposed, provider, version: version(provider) ?? "" }] : [];
    });
    return [...indexBy(uses, ({ provider }) => [packageOf(provider.type)])].flatMap(([name, ofPackage]) => {
      const byVersion = [...indexBy(ofPackage, (use) => [use.version])].sort(([a], [b]) => compare(b, a));
      if (byVersion.length < 2) return [];
      const users = (group: typeof uses): string =>
        list(
          group
            .map(({ user }) => `${isProviderType(user.type) ? "\0" : ""}${resourceLabel(user)}`)
            .sort()
            .map((label) => label.replace(/^\0/, "")),
          3,
        );
      return {
        summary: `This stack uses ${byVersion.length} versions of ${name}:`,
        advice: [
          ...byVersion.slice(0, 10).map(([each, group]) => `  ${each}: ${users(group)}`),
          "Move them all to the highest. `holdfast doctor` names the package that brings each copy.",
        ],
        transition: {
          verb: "mixed",
          subject: name,
          facts: [name, ...byVersion.map(([each]) => each)],
        },
      };
    });
  },
});
