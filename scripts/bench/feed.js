// usage: node feed.js RESOURCES
// Calls the pack's policies as the SDK does, with a resource from each line of the file, and prints what that cost.
const fs = require("node:fs");
const readline = require("node:readline");
const { RULES } = require("../../dist/src/run/rules");
const { toLeanPolicy } = require("../../dist/src/pack/crossguard");
const { collectGarbageSooner } = require("../../dist/src/pack/serve");

async function feed(file) {
  collectGarbageSooner();
  const policies = RULES.map(toLeanPolicy);
  const [messages, resources, providers] = [[], [], new Map()];
  const report = (message) => messages.push(message);
  const getConfig = () => ({});
  let ms = 0;
  async function timed(callbacksOf, args) {
    const started = performance.now();
    for (const policy of policies)
      for (const callback of [callbacksOf(policy) ?? []].flat()) await callback({ ...args, getConfig }, report);
    ms += performance.now() - started;
  }

  for await (const line of readline.createInterface(fs.createReadStream(file))) {
    const { urn, type, id, inputs = {}, outputs = {}, parent, provider } = JSON.parse(line);
    const resource = {
      urn,
      type,
      name: urn.split("::").at(-1),
      props: inputs,
      opts: { parent, protect: false, ignoreChanges: [], aliases: [] },
    };
    if (type.startsWith("pulumi:providers:")) providers.set(`${urn}::${id}`, resource);
    await timed((policy) => policy.validateResource, { ...resource, provider: providers.get(provider) });
    resources.push({ urn, props: outputs, dependencies: [], propertyDependencies: {} });
  }
  await timed((policy) => policy.validateStack, { resources });
  console.log(JSON.stringify({ ms, megabytes: process.resourceUsage().maxRSS / 1024, messages }));
}

feed(process.argv[2]);
