const assert = require("node:assert/strict");
const { test } = require("node:test");
const { evaluate, literalsOf } = require("pulumi-holdfast/testing");
const { claim, component, deployment, namespace, provider } = require("../support/literals");

const blockers = (scenario) =>
  evaluate(scenario)
    .findings.filter(({ level }) => level === "mandatory")
    .map(({ policy }) => policy);
const unchanged = (...resources) => ({ deployed: resources, proposed: resources });

const MISTAKES = {
  "no scenario": [undefined, /^scenario must be an object/],
  "no proposed resources": [{ deployed: [] }, /^scenario\.proposed must be a list of resources/],
  "an export that is not parsed": [
    { deployed: "{}", proposed: [] },
    /^scenario\.deployed must be .* a parsed state export/,
  ],
  "a misspelt field of the scenario": [
    { ...unchanged(), setting: {} },
    /no field "setting"\. Did you mean "settings"\?/,
  ],
  "a date as text": [{ ...unchanged(), now: "2027-01-01" }, /^scenario\.now must be a valid Date/],
  "a stack name of four parts": [{ ...unchanged(), stack: "a/b/c/d" }, /^scenario\.stack must be stack, /],
  "a misspelt option": [
    unchanged(provider(), claim({}, { retainonDelete: true })),
    /^deployed\[1\] has no field "retainonDelete"\. Did you mean "retainOnDelete"\?/,
  ],
  "a kind in place of a type": [
    unchanged({ type: "Namespace", name: "shop" }),
    /^deployed\[0\]\.type must be a type token/,
  ],
  "dependsOn as a list": [
    unchanged(provider(), namespace(), claim({}, { dependsOn: ["shop"] })),
    /dependsOn must be an object such as/,
  ],
  "a provider that comes after its resource": [unchanged(claim(), provider()), /^No provider is called "cluster"/],
  "one resource twice": [unchanged(provider(), claim(), claim()), /^Two resources have the URN .*::uploads"/],
  "a name that two resources have": [
    unchanged(provider(), namespace(), deployment({ name: "shop" }), claim({}, { dependsOn: { metadata: ["shop"] } })),
    /Namespace::shop" or ".*Deployment::shop"/,
  ],
};

for (const [mistake, [scenario, message]] of Object.entries(MISTAKES)) {
  test(`${mistake} is refused by name`, () => assert.throws(() => evaluate(scenario), { name: "TypeError", message }));
}

test("a resource has its provider's name, and a later one still gets the provider", () => {
  const program = (version) => [provider({}, { version }), deployment({ name: "cluster" }), claim()];
  const [finding] = evaluate({ deployed: program("4.25.0"), proposed: program("4.18.0") }).findings;
  assert.deepEqual(
    finding.casualties.map(({ name }) => name),
    ["uploads", "cluster"],
  );
});

for (const alias of ["shop", { name: "shop" }]) {
  test(`the alias ${JSON.stringify(alias)} means the resource of the same type, though another has that name`, () => {
    const program = (more) => [provider(), namespace(), deployment({ name: "shop" }, more)];
    assert.deepEqual(blockers({ deployed: program(), proposed: program({ name: "site" }) }), [
      "one-resource-per-object",
    ]);
    assert.deepEqual(blockers({ deployed: program(), proposed: program({ name: "site", aliases: [alias] }) }), []);
  });
}

test("a renamed component's children inherit its alias", () => {
  const program = (name, aliases) => [
    provider(),
    component(name, { aliases }),
    component(`${name}-store`, { parent: name }),
    claim({}, { name: `${name}-store-data`, parent: `${name}-store` }),
  ];
  assert.deepEqual(blockers({ deployed: program("old"), proposed: program("new") }), ["one-resource-per-object"]);
  assert.deepEqual(blockers({ deployed: program("old"), proposed: program("new", [{ name: "old" }]) }), []);
});

test("a resource that becomes a .get is removed, and a .get that goes is not", () => {
  const [managed, read] = [
    [provider(), claim()],
    [provider(), claim({}, { external: true })],
  ];
  assert.deepEqual(blockers({ deployed: managed, proposed: read }), ["no-guarded-removal"]);
  assert.deepEqual(blockers({ deployed: read, proposed: [provider()] }), []);
});

test("literals stand in the stack of the export on the other side", () => {
  const type = "kubernetes:core/v1:Namespace";
  const state = {
    version: 3,
    deployment: {
      resources: [
        {
          urn: `urn:pulumi:prod::shop::${type}::shop`,
          type,
          id: "shop",
          custom: true,
          inputs: { metadata: { name: "shop" } },
        },
      ],
    },
  };
  const literals = [{ type, name: "shop", inputs: { metadata: { name: "shop" } } }];
  for (const other of [state, literalsOf(state)]) {
    assert.deepEqual(blockers({ deployed: literals, proposed: other }), []);
    assert.deepEqual(blockers({ deployed: other, proposed: literals }), []);
  }
  assert.match(
    evaluate({ deployed: [], proposed: state, settings: { ignoreStacks: ["shop/prod"] } }).notices[0],
    /leave this stack alone/,
  );
});
