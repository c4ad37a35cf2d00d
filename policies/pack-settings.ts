import { defineRule } from "../src/judge/rule";
import { SETTINGS_POLICY } from "../src/judge/rulebook";
import { SETTINGS_SCHEMA, type CentralWaiver } from "../src/settings/schema";
import { centralWaiverErrors } from "../src/settings/waivers";

export const packSettings = defineRule({
  name: SETTINGS_POLICY,
  title: "Pack settings",
  description: "Holdfast's settings and waivers must be well formed.",
  level: "mandatory",
  severity: "medium",
  remediation: "Correct or remove the setting or waiver that the message names.",
  link: "https://www.pulumi.com/docs/using-pulumi/crossguard/configuration/",
  compares: false,
  options: SETTINGS_SCHEMA,

  errorsIn: ({ waivers = [] }, policies) =>
    (waivers as CentralWaiver[]).flatMap((waiver, index) =>
      centralWaiverErrors(waiver, `${SETTINGS_POLICY}.waivers[${index}]`, policies),
    ),

  atStart: (context) =>
    context.malformedWaivers.map((summary) => ({
      summary,
      advice: ['Give it a value like "2027-01-31 moving to the new cluster", or remove it.'],
    })),
});
