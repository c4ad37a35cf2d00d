// An edit's `plan(scene, random, traits)` prepares the program as deployed, and returns the function that changes a copy of it.
const { get, output, resource, set } = require("../model");
const { GUARDED, WORKLOADS, podOf } = require("./blueprints");
const { FIELDS, SOURCE_FIELDS } = require("./fields");

/** Ways to name a field in an option: exactly, by a parent or a wildcard, or with a near miss. */
function spell(path, random) {
  const keys = path.split(".");
  const written = (parts) =>
    parts
      .map((key) => (/^\d+$/.test(key) ? `[${key}]` : `.${key}`))
      .join("")
      .slice(1);
  const parent = keys.length > 1 ? keys.slice(0, -1) : keys;
  const quoted = keys.length > 1 && !/\d/.test(keys.at(-1)) ? `${written(parent)}["${keys.at(-1)}"]` : written(keys);
  return random.pick([
    written(keys),
    written(keys),
    quoted,
    written(parent),
    written(keys.slice(0, 2)),
    written(keys).replace(/\[\d+\]/, "[*]"),
    "metadata.finalizers",
  ]);
}

const OPTIONS = [
  { weight: 12 },
  { weight: 3, name: "ignoreChanges", value: (path, random) => [spell(path, random)] },
  { weight: 3, name: "replaceOnChanges", value: (path, random) => [random.chance(0.25) ? "*" : spell(path, random)] },
  { weight: 2, name: "deleteBeforeReplace", value: (_, random) => random.chance(0.5) },
  { weight: 1, name: "retainOnDelete", value: () => true },
];

/** Gives a resource an option as deployed, in the change, or in both. Returns the part that belongs to the change. */
function withOption(scene, random, id, name, value) {
  const when = random.pick(["both", "both", "both", "before", "after"]);
  if (when !== "after") scene.need(id).options[name] = value;
  return (after) => set(after[id].options, name, when === "before" ? undefined : value);
}

function editField(scene, random, traits, row) {
  const { id, path, also, oneWay, refused } = row;
  const [from, to] = oneWay || random.chance(0.65) ? row.values : row.values.toReversed();
  const assign = (program, value) => [path, also ?? path].forEach((each) => set(program[id].props, each, value));
  const { type } = scene.need(id);
  assign(scene.program, from);
  const option = /Chart|ConfigGroup/.test(type) ? {} : random.weighted(OPTIONS);
  const setOption = option.name && withOption(scene, random, id, option.name, option.value(path, random));
  traits.refused ||= refused;
  traits.fields.push([id, path]);
  traits.edits.push(`${id} ${path}${option.name ? ` with ${option.name}` : ""}`);
  return (after) => {
    assign(after, to);
    setOption?.(after);
  };
}

/** How one resource comes to depend on another. Each row returns the path to set and the value, in `props` unless it says otherwise. */
const LINKS = [
  {
    weight: 5,
    to: WORKLOADS,
    link: (source, id) => [`props.${podOf(id)}.containers.0.env`, [{ name: "SOURCE", value: output(source) }]],
  },
  {
    weight: 1,
    to: WORKLOADS,
    link: (source, id) => [
      `props.${podOf(id)}.containers.0.env`,
      [{ name: "SOURCE", value: output(source, "metadata.uid") }],
    ],
  },
  { weight: 3, to: [...GUARDED, "other"], link: (source) => ["props.metadata.annotations.source", output(source)] },
  { weight: 1, to: ["claim"], link: (source) => ["props.spec.storageClassName", output(source)], refused: true },
  { weight: 1, to: ["db"], link: (source) => ["props.spec.serviceName", output(source)], refused: true },
  { weight: 1, to: ["door"], link: (source) => ["props.spec.selector.source", output(source)] },
  { weight: 1, to: ["topic"], link: (source) => ["props.spec.source", output(source)] },
  { weight: 1, to: ["release", "chart4"], link: (source) => ["props.values.source", output(source)] },
  { weight: 1, to: GUARDED, link: (source) => ["options.parent", resource(source)] },
  { weight: 1, to: GUARDED, link: (source) => ["options.deletedWith", resource(source)] },
  { weight: 1, to: GUARDED, link: (source) => ["options.replaceWith", [resource(source)]] },
  { weight: 1, to: GUARDED, link: (source) => ["options.replacementTrigger", output(source, "metadata.uid")] },
  {
    weight: 1,
    to: GUARDED,
    link: (source, id, scene) => ["options.dependsOn", [...(scene.need(id).options.dependsOn ?? []), resource(source)]],
  },
];

function linkTo(scene, random, traits, source) {
  const row = random.weighted(LINKS);
  const id = random.pick(row.to);
  const [path, value] = row.link(source, id, scene);
  scene.need(source);
  set(scene.need(id), path, value);
  traits.refused ||= row.refused;
  traits.edits.push(`${id} takes ${path} from ${source}`);
}

function editSource(scene, random, traits, row = random.weighted(SOURCE_FIELDS)) {
  const change = editField(scene, random, traits, row);
  let source = row.id;
  if (random.chance(0.2)) {
    const between = source === "settings" ? "login" : "settings";
    const path = random.pick([
      between === "login" ? "stringData.source" : "data.source",
      "metadata.annotations.source",
    ]);
    set(scene.need(between).props, path, output(source));
    source = between;
  }
  linkTo(scene, random, traits, source);
  return change;
}

/** The same bytes, written the other way. */
function respellSecret(scene, random, traits) {
  linkTo(scene, random, traits, "login");
  traits.edits.push("login moves from stringData to data");
  return (after) => Object.assign(after.login.props, { stringData: undefined, data: { word: "YQ==" } });
}

const FIELD_EDITS = [
  { weight: 34, plan: (scene, random, traits) => editField(scene, random, traits, random.weighted(FIELDS)) },
  { weight: 17, plan: editSource },
  { weight: 1, plan: respellSecret },
  {
    weight: 1,
    plan(scene, random, traits) {
      const id = random.pick([...GUARDED, "space", "settings"]);
      const trigger = random.pick([undefined, "a", "a"]);
      set(scene.need(id).options, "replacementTrigger", trigger);
      traits.edits.push(`${id} replacementTrigger`);
      return (after) => set(after[id].options, "replacementTrigger", random.pick(["a", "b", "b"]));
    },
  },
  {
    weight: 2,
    plan(scene, random, traits) {
      const id = random.pick([...GUARDED, "space", "settings", "release"]);
      if (id === "settings") linkTo(scene, random, traits, id);
      scene.need(id);
      traits.edits.push(`--replace ${id}`);
      return (after) => (after[id].forced = true);
    },
  },
];

/** Makes a value unknown to the preview, and tells whether it found one. Without `late`, it comes from a ConfigMap that is replaced. */
function hide({ before, after }, random, traits, late) {
  const likely = [
    ["space", "metadata.name"],
    ["provider", "kubeconfig"],
    ["provider", "kubeconfig"],
  ];
  const anywhere = Object.keys(before).flatMap((id) =>
    [
      "metadata.name",
      "metadata.namespace",
      "metadata.annotations",
      "spec",
      "spec.selector",
      "data",
      "values",
      "values.name",
      "objs",
    ].map((path) => [id, path]),
  );
  const inBoth = ([id, path]) => [before, after].every((program) => get(program[id]?.props, path) !== undefined);
  // The SDK's own ConfigGroup throws on an output in place of its list.
  const canHide = ([id, path]) => inBoth([id, path]) && !(before[id].type === "yaml.ConfigGroup" && path === "objs");
  const edited = traits.fields.filter(canHide);
  const [id, path] =
    random.pick(edited.length && random.chance(0.4) ? edited : [...likely, ...anywhere].filter(canHide)) ?? [];
  if (!id) return false;
  for (const [generation, program] of [before, after].entries()) {
    const props = { metadata: { namespace: "default" }, data: { generation: `${generation}` } };
    if (!late) program.source = { type: "core.v1.ConfigMap", name: "cell-source", props, options: {} };
    const value = get(program[id].props, path);
    set(program[id].props, path, late?.(value) ?? { $late: value, from: "source" });
  }
  traits.edits.push(`${id} ${path} is unknown`);
  return true;
}

module.exports = { FIELD_EDITS, editSource, hide, linkTo, withOption };
