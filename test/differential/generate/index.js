const { isDeepStrictEqual } = require("node:util");
const { isSound } = require("../model");
const { GUARDED } = require("./blueprints");
const { cloudChange, hideBehindCloud } = require("./cloud-edits");
const { CLUSTER_EDITS, lend } = require("./cluster-edits");
const { FIELD_EDITS, hide } = require("./field-edits");
const { HELM_EDITS } = require("./helm-edits");
const { IDENTITY_EDITS } = require("./identity-edits");
const { PROVIDER_EDITS } = require("./provider-edits");
const { randomFrom } = require("./random");
const { Scene } = require("./scene");
const { twinChange } = require("./twin-edits");
const { UNSEEN_EDITS } = require("./unseen-edits");

const EDITS = [...FIELD_EDITS, ...IDENTITY_EDITS, ...HELM_EDITS, ...UNSEEN_EDITS, ...CLUSTER_EDITS];
const EDIT_COUNTS = [
  { weight: 6, count: 1 },
  { weight: 3, count: 2 },
  { weight: 1, count: 3 },
];
const asData = (value) => JSON.parse(JSON.stringify(value));

/** The change numbered `index` under `seed`. It does not depend on the others, so it can be run again by itself. */
function generate(seed, index) {
  const usual = randomFrom(`${seed} ${index} cloud`).chance(0.1) ? cloudChange : draw;
  const family = randomFrom(`${seed} ${index} twin`).chance(0.03) ? twinChange : usual;
  for (let attempt = 0; ; attempt++) {
    const change = family(randomFrom(`${seed} ${index} ${attempt}`));
    if (isSound(change.before) && isSound(change.after) && !isDeepStrictEqual(change.before, change.after))
      return { id: index, ...change };
  }
}

function draw(random) {
  const ofProvider = random.chance(0.17) ? random.weighted(PROVIDER_EDITS) : undefined;
  const others = Array.from({ length: random.weighted(EDIT_COUNTS).count - (ofProvider ? 1 : 0) }, () =>
    random.weighted(EDITS),
  );
  const edits = [
    ...others.filter(({ last }) => !last),
    ...(ofProvider ? [ofProvider] : []),
    ...others.filter(({ last }) => last).slice(0, 1),
  ];

  const scene = new Scene(random, ofProvider?.provider ?? random.pick(["default", "shared"]), ofProvider);
  const traits = { edits: [], fields: [], finishing: [], refused: false };
  if (ofProvider || random.chance(0.4)) scene.need(random.pick(GUARDED));
  const changes = edits.map(({ plan }) => plan(scene, random, traits));
  for (const finish of traits.finishing) finish();
  if (random.chance(0.2)) lend(scene.program, random);
  const after = asData(scene.program);
  for (const change of changes) change(after);

  const pair = asData({ before: scene.program, after });
  if (random.chance(0.12)) hide(pair, random, traits);
  else if (random.chance(0.1)) hideBehindCloud(pair, random, traits);
  return { edits: traits.edits, refused: Boolean(traits.refused), ...pair };
}

module.exports = { generate };
