// Generators of small stacks, and of pairs of them, as literals for `evaluate`.
const fc = require("fast-check");
const { unknown } = require("pulumi-holdfast/testing");
const {
  claim,
  component,
  configMap,
  deployment,
  kubeconfig,
  namespace,
  object,
  provider,
  release,
  statefulSet,
} = require("../support/literals");

const oneOf = (...values) => fc.constantFrom(...values);
const mostly = (usual, ...others) => fc.oneof({ arbitrary: fc.constant(usual), weight: 5 }, oneOf(...others));

/** Each resource that a stack can have, from a value that is "a" or "b". */
const KINDS = {
  shop: (value) => namespace(`shop-${value}`),
  settings: (value, metadata) => configMap(value, { metadata }),
  login: (value, metadata) => object("core/v1:Secret", "login", { metadata, stringData: { word: value } }),
  web: (value, metadata) => deployment({ app: value, metadata }),
  worker: (value, metadata) => deployment({ name: "worker", image: value, metadata }),
  db: (value, metadata) => statefulSet({ serviceName: value, metadata }),
  uploads: (value, metadata) => claim({ storageClassName: value, metadata }),
  pg: (value, metadata) =>
    object("postgresql.cnpg.io/v1:Cluster", "pg", { metadata: { ...metadata, name: `pg-${value}` } }),
  store: (value, metadata) => release({ name: `store-${value}`, namespace: metadata.namespace }),
};

const resourceChoices = fc.record({
  present: mostly(true, false),
  value: oneOf("a", "b"),
  renamed: mostly(false, true),
  aliased: fc.boolean(),
  inComponent: mostly(false, true),
  provider: mostly("cluster", "second"),
  namespace: mostly("output", "text", "none"),
  uses: mostly("", "settings", "login"),
  options: mostly(
    {},
    { retainOnDelete: true },
    { deleteBeforeReplace: true },
    { ignoreChanges: ["spec"] },
    { replaceOnChanges: ["*"] },
  ),
});
const providerChoices = fc.record({
  server: mostly("one.example.com", "two.example.com", "one.example.com:443"),
  version: mostly("4.25.0", "4.18.0"),
  inputs: mostly({}, { clusterIdentifier: "prod" }, { namespace: "other" }, { enableConfigMapMutable: true }),
});
const CHOICES = {
  cluster: providerChoices,
  second: providerChoices,
  ...Object.fromEntries(Object.keys(KINDS).map((id) => [id, resourceChoices])),
};

function build(choices) {
  const nameOf = (id) => (choices[id].renamed ? `new-${id}` : id);
  const providers = ["cluster", "second"].map((name) => {
    const { server, version, inputs } = choices[name];
    return provider({ kubeconfig: kubeconfig({ server: `https://${server}` }), ...inputs }, { name, version });
  });
  const resources = Object.keys(KINDS)
    .filter((id) => choices[id].present)
    .map((id, index, present) => {
      const { value, renamed, aliased, inComponent, namespace: spelled, uses, options } = choices[id];
      const from = (source) => (present.slice(0, index).includes(source) ? [nameOf(source)] : []);
      const literal = KINDS[id](value, { namespace: spelled === "none" ? undefined : `shop-${choices.shop.value}` });
      const body = Object.keys(literal.inputs).at(-1);
      const dependsOn = {
        [body]: from(uses),
        ...(spelled === "output" && { [id === "store" ? "namespace" : "metadata"]: from("shop") }),
      };
      const aliases = aliased ? [renamed ? id : `new-${id}`] : [];
      return {
        ...literal,
        name: nameOf(id),
        provider: choices[id].provider,
        parent: inComponent ? "app" : undefined,
        aliases,
        dependsOn,
        ...options,
      };
    });
  return [...providers, component("app"), ...resources];
}

const stacks = fc.record(CHOICES).map(build);

const anEdit = fc.oneof(
  ...Object.entries(CHOICES).map(([id, choices]) => fc.tuple(fc.constant(id), choices, fc.nat())),
);

/** A stack, and the same with up to `most` choices drawn again. */
const changesOf = (most) =>
  fc.tuple(fc.record(CHOICES), fc.array(anEdit, { minLength: 1, maxLength: most })).map(([before, edits]) => {
    const after = structuredClone(before);
    for (const [id, drawn, place] of edits) {
      const differing = Object.keys(drawn).filter((key) => drawn[key] !== before[id][key]);
      const key = differing[place % differing.length];
      if (key) after[id][key] = drawn[key];
    }
    return { deployed: build(before), proposed: build(after) };
  });

/** A stack whose resources all go to the second provider. Its new server may be another address of the old cluster. */
const moves = fc.record(CHOICES).map((before) => {
  const after = structuredClone(before);
  for (const id of Object.keys(KINDS)) after[id].provider = "second";
  return { deployed: build(before), proposed: build(after) };
});

/** The same stack in another order that the engine could take: each resource still comes after all that it names. */
function reordered(stack, draws) {
  const [left, placed] = [[...stack], []];
  const named = ({ provider: own, parent, dependsOn = {} }) => [own, parent, ...Object.values(dependsOn).flat()];
  while (left.length) {
    const ready = left.filter((resource) => !left.some(({ name }) => named(resource).includes(name)));
    placed.push(...left.splice(left.indexOf(ready[draws[placed.length % draws.length] % ready.length]), 1));
  }
  return placed;
}

/** Puts `value` in the place of one of a stack's inputs, at any depth. */
function overwritten(stack, place, value) {
  const copy = structuredClone(stack);
  const places = (holder) =>
    Object.entries(holder).flatMap(([key, inner]) => [
      [holder, key],
      ...(typeof inner === "object" && inner !== null ? places(inner) : []),
    ]);
  const all = copy.flatMap(({ inputs = {} }) => places(inputs));
  const [holder, key] = all[place % all.length];
  holder[key] = value;
  return copy;
}

/** Stacks in which some inputs are unknown, or are not what the schema asks for. */
const oddStacks = fc
  .tuple(
    stacks,
    fc.array(fc.tuple(fc.nat(), fc.oneof(fc.constant(unknown), fc.jsonValue({ maxDepth: 2 }))), { maxLength: 4 }),
  )
  .map(([stack, edits]) => edits.reduce((each, [place, value]) => overwritten(each, place, value), stack));

module.exports = { changesOf, moves, oddStacks, reordered, stacks };
