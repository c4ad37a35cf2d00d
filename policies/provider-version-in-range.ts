import satisfies from "semver/functions/satisfies";
import minVersion from "semver/ranges/min-version";
import { usersOwnProvider } from "../src/inventory/own-providers";
import { defineRule } from "../src/judge/rule";
import { withdrawnIn } from "../src/judge/withdrawn";
import { substituteFor } from "../src/kubernetes/withdrawn";
import { packageOf } from "../src/model/urn";
import { versionOf } from "../src/model/versions";
import { capitalised } from "../src/model/words";
import { installAdvice } from "../src/report/advice";
import { SAFE_WAYS } from "../src/report/safe-ways";
import { providerLabel } from "../src/report/words";

export const providerVersionInRange = defineRule({
  name: "provider-version-in-range",
  title: "Provider version in range",
  description: "A provider's version must lie in the range that is set for its package.",
  level: "mandatory",
  severity: "high",
  remediation: "Install a version of the provider's SDK that is in the range, and commit the lock file.",
  link: "https://www.pulumi.com/docs/iac/concepts/resources/options/version/",
  compares: false,
  options: {
    ranges: {
      type: "object",
      description: "A semver range for each provider package.",
      additionalProperties: { type: "string", format: "semver-range" },
    },
  },

  onStep({ proposed }, context) {
    const {
      run,
      options: { ranges },
    } = context;
    const provider = ranges && usersOwnProvider(proposed, run.stack);
    if (!provider) return undefined;
    const name = packageOf(provider.type);
    const version = versionOf(provider);
    const range = Object.hasOwn(ranges, name) ? ranges[name] : undefined;
    if (range === undefined || (version !== undefined && satisfies(version, range))) return undefined;

    const deployed = run.stack.providers
      .filter((other) => other.type === provider.type)
      .flatMap((other) => versionOf(other) ?? []);
    const usable = (candidate: string): string => substituteFor(name, candidate, withdrawnIn(context)) ?? candidate;
    const wanted = [...deployed, minVersion(range)?.version ?? "0.0.0"]
      .map(usable)
      .find((other) => satisfies(other, range));
    const found =
      version === undefined
        ? `names no version of ${name}, so Holdfast cannot tell that it is in`
        : `uses ${name} ${version}, which is outside`;
    return {
      urn: provider.urn,
      summary: `${capitalised(providerLabel(provider))} ${found} the range ${range}.`,
      advice:
        wanted && wanted !== "0.0.0"
          ? installAdvice(name, wanted, undefined, context.run)
          : [SAFE_WAYS.installAny("a version in that range")],
      key: {
        verb: "out-of-range",
        subject: `${name}-${version ?? "any"}`,
        facts: [provider.urn, version ?? ""],
      },
      versions: { package: name, from: deployed.find((other) => other !== version) ?? version, to: version },
    };
  },
});
