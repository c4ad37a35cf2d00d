import compare from "semver/functions/compare";
import { usersOwnProvider } from "../src/inventory/own-providers";
import { defineRule } from "../src/judge/rule";
import { indexBy, memoised } from "../src/model/collections";
import { isProviderType, packageOf } from "../src/model/urn";
import { versionOf } from "../src/model/versions";
import { list } from "../src/model/words";
import { SAFE_WAYS } from "../src/report/safe-ways";
import { resourceLabel } from "../src/report/words";

export const consistentProviderVersions = defineRule({
  name: "consistent-provider-versions",
  title: "Consistent provider versions",
  description: "A stack should use one version of each provider.",
  level: "advisory",
  severity: "low",
  remediation: "Dedupe the provider's SDK. `holdfast doctor` names the package that brings each copy.",
  link: "https://www.pulumi.com/docs/iac/concepts/plugins/",
  compares: false,

  atEnd({ declared: steps }, { run }) {
    const version = memoised(versionOf);
    const uses = steps.flatMap(({ proposed, deployed }) => {
      const provider = usersOwnProvider(proposed, run.stack);
      const now = provider && version(provider);
      const old = deployed && (run.stack.providerOf(deployed) ?? deployed);
      return provider && now ? [{ user: proposed, provider, version: now, before: old && version(old) }] : [];
    });
    const users = (group: typeof uses): string => {
      const labels = (ofProviders: boolean): string[] =>
        group.flatMap(({ user }) => (isProviderType(user.type) === ofProviders ? resourceLabel(user) : [])).sort();
      return list([...labels(true), ...labels(false)], 3);
    };
    return [...indexBy(uses, ({ provider }) => [packageOf(provider.type)])].flatMap(([name, ofPackage]) => {
      const byVersion = [...indexBy(ofPackage, (use) => [use.version])].sort(([a], [b]) => compare(b, a));
      if (byVersion.length < 2) return [];
      return {
        summary: `This stack uses ${byVersion.length} versions of ${name}:`,
        advice: [
          ...byVersion.slice(0, 10).map(([each, group]) => `  ${each}: ${users(group)}`),
          SAFE_WAYS.alignVersions(),
        ],
        standing: new Set(ofPackage.flatMap(({ before }) => before ?? [])).size >= byVersion.length,
        key: {
          verb: "mixed",
          subject: name,
          facts: [name, ...byVersion.map(([each]) => each)],
        },
      };
    });
  },
});
