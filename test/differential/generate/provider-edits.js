// Edits to a provider, or to which one a resource uses. Every provider leads to the same control plane.
const { resource, set } = require("../model");
const { GUARDED } = require("./blueprints");
const { editSource } = require("./field-edits");
const { SOURCE_FIELDS } = require("./fields");

const KUBECONFIG = "kubeconfig.$kubeconfig";

/** [what happens, the provider's inputs as deployed, those that change]. program.js says what the kubeconfig's options mean. */
const CONFIGURATIONS = [
  ["the server is respelled", {}, { [`${KUBECONFIG}.host`]: "localhost" }],
  [
    "the server is respelled under a clusterIdentifier",
    { clusterIdentifier: "one" },
    { [`${KUBECONFIG}.host`]: "localhost" },
  ],
  [
    "the server is respelled as a clusterIdentifier is added",
    { clusterIdentifier: undefined },
    { [`${KUBECONFIG}.host`]: "localhost", clusterIdentifier: "one" },
  ],
  [
    "the server is respelled inside one file",
    { [KUBECONFIG]: { form: "path", file: "cell" } },
    { [`${KUBECONFIG}.host`]: "localhost" },
  ],
  ["the token is rotated", {}, { [`${KUBECONFIG}.token`]: 2 }],
  ["the kubeconfig becomes JSON", {}, { [`${KUBECONFIG}.form`]: "json" }],
  ["the kubeconfig becomes a path", {}, { [`${KUBECONFIG}.form`]: "path" }],
  ["the cluster entry is renamed", {}, { [`${KUBECONFIG}.entryName`]: "renamed" }],
  ["the cluster entry gains a field", {}, { [`${KUBECONFIG}.entry`]: { "tls-server-name": "localhost" } }],
  ["the cluster entry spells out a default", {}, { [`${KUBECONFIG}.entry`]: { "disable-compression": false } }],
  ["current-context selects another entry", {}, { [`${KUBECONFIG}.current`]: "local" }],
  ["context selects another entry", {}, { context: "local" }],
  ["context selects an equal entry", { context: "main" }, { context: "twin" }],
  ["cluster selects another entry", {}, { cluster: "local" }],
  ["the kubeconfig is dropped", {}, { kubeconfig: undefined, context: undefined, cluster: undefined }],
  ["a clusterIdentifier changes", { clusterIdentifier: "one" }, { clusterIdentifier: "two" }],
  ["a clusterIdentifier is dropped", { clusterIdentifier: "one" }, { clusterIdentifier: undefined }],
  ["a flag is set", {}, { suppressDeprecationWarnings: true }],
  // The SDK would fill in an absent kubeconfig from the environment, and the provider refuses to render with one.
  [
    "the provider starts to render",
    {},
    { kubeconfig: "", context: undefined, cluster: undefined, renderYamlToDirectory: { $folder: "rendered" } },
  ],
];

const assign = ({ props }, values) => Object.entries(values).forEach(([path, value]) => set(props, path, value));
const newProvider = (props) => ({ type: "Provider", name: "cell-second", props: structuredClone(props), options: {} });
const usersOf = (program) => Object.values(program).filter(({ type }) => type !== "Provider" && type !== "component");

function configure(scene, random, traits, target = "provider") {
  const [what, before, after] = random.pick(CONFIGURATIONS);
  assign(scene.program.provider, before);
  traits.edits.push(what);
  return (program) => assign(program[target], after);
}

function rename(scene, random, traits) {
  const aliased = random.chance(0.5);
  traits.edits.push(`the provider is renamed ${aliased ? "with" : "without"} an alias`);
  const reconfigure = random.chance(0.5) ? configure(scene, random, traits) : undefined;
  return (after) => {
    Object.assign(after.provider, {
      name: "cell-new-provider",
      options: { ...after.provider.options, ...(aliased && { aliases: [{ name: "cell-provider" }] }) },
    });
    reconfigure?.(after);
  };
}

function swap(scene, random, traits) {
  const id = random.pick([...GUARDED, "space", "settings", "release", "chart4"]);
  scene.need(id);
  traits.edits.push(`${id} moves to a second provider`);
  const reconfigure = configure(scene, random, traits, "second");
  return (after) => {
    after.second = newProvider(scene.program.provider.props);
    after[id].options.provider = resource("second");
    reconfigure(after);
  };
}

function changeDefaultNamespace(scene, random, traits) {
  const [what, before, after] = random.pick([
    ["the provider's namespace changes", {}, { namespace: "cell-other" }],
    ["the provider's namespace is dropped", {}, { namespace: undefined }],
    [
      "the context's namespace changes",
      { namespace: undefined, [`${KUBECONFIG}.namespace`]: "cell-space" },
      { [`${KUBECONFIG}.namespace`]: "cell-other" },
    ],
    ["the context's namespace changes under the provider's", {}, { [`${KUBECONFIG}.namespace`]: "cell-other" }],
    [
      "the namespace moves from the provider to the context",
      {},
      { namespace: undefined, [`${KUBECONFIG}.namespace`]: "cell-space" },
    ],
  ]);
  assign(scene.program.provider, before);
  scene.need("other");
  const id = random.pick([...GUARDED, "release", "settings"].filter((each) => each !== "disk"));
  scene.need(id).options.dependsOn.push(resource("other"));
  const pins = random.chance(0.25);
  traits.edits.push(what + (pins ? `, and ${id} names the old one` : ""));
  return (program) => {
    assign(program.provider, after);
    if (pins) set(program[id].props, id === "release" ? "namespace" : "metadata.namespace", "cell-space");
  };
}

function mutableData(scene, random, traits) {
  const row = random.pick(SOURCE_FIELDS.filter(({ weight }) => weight));
  const flag = random.chance(0.85) === (row.id === "settings") ? "enableConfigMapMutable" : "enableSecretMutable";
  const [was, is] = random.pick([
    [true, true],
    [undefined, true],
    [true, false],
  ]);
  set(scene.program.provider.props, flag, was);
  if (random.chance(0.25)) scene.need(row.id).props.immutable = true;
  traits.edits.push(`${flag} goes from ${was} to ${is}`);
  const change = editSource(scene, random, traits, row);
  return (after) => {
    set(after.provider.props, flag, is);
    change(after);
  };
}

function upgrade(scene, _, traits) {
  const versioned = (program) => (scene.provider === "own" ? [program.provider] : usersOf(program));
  traits.edits.push(`the ${scene.provider} provider is upgraded`);
  traits.finishing.push(() => versioned(scene.program).forEach(({ options }) => (options.version = "4.18.0")));
  return (after) => versioned(after).forEach(({ options }) => delete options.version);
}

function makeExplicit(_, random, traits) {
  const props = random.pick([
    {},
    { kubeconfig: { $kubeconfig: { form: "secret", host: "localhost" } } },
    { namespace: "cell-space" },
  ]);
  traits.edits.push("the default provider gives way to an explicit one");
  return (after) => {
    after.second = newProvider(props);
    for (const { options } of usersOf(after)) options.provider = resource("second");
  };
}

function makeDefault(_, __, traits) {
  traits.edits.push("an explicit provider gives way to the default one");
  return (after) => {
    for (const { options } of usersOf(after)) delete options.provider;
    delete after.provider;
  };
}

/** `provider` is the kind that the edit needs. A change has at most one of these edits. */
const PROVIDER_EDITS = [
  { weight: 8, provider: "own", plan: configure },
  { weight: 3, provider: "own", plan: rename },
  { weight: 2, provider: "own", plan: swap },
  { weight: 3, provider: "own", plan: changeDefaultNamespace, namespaceFromProvider: true },
  { weight: 2, provider: "own", plan: mutableData },
  { weight: 0.5, provider: "own", plan: upgrade },
  { weight: 0.5, provider: "default", plan: upgrade },
  { weight: 1, provider: "default", plan: makeExplicit },
  { weight: 0.5, provider: "own", plan: makeDefault },
  { weight: 0.5, provider: "own", plan: makeDefault, namespaceFromProvider: true },
];

module.exports = { PROVIDER_EDITS };
