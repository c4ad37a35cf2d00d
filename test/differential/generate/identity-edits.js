// Edits to what a resource or its object is called, and to whether it is there at all. `last` edits run after the others.
const { get, references, resource, set, withDependents } = require("../model");
const { BLUEPRINTS, GUARDED, OBJECTS, PACKAGES } = require("./blueprints");
const { linkTo, withOption } = require("./field-edits");

const replaceText = (value, from, to) =>
  JSON.parse(JSON.stringify(value).replaceAll(JSON.stringify(from), JSON.stringify(to)));
const addAlias = ({ options }, alias) => (options.aliases = [{ ...options.aliases?.[0], ...alias }]);

function renameObject(scene, random, traits) {
  const id = random.pick(OBJECTS);
  const { props } = scene.need(id);
  if (["settings", "login"].includes(id)) linkTo(scene, random, traits, id);
  const keepsName = id === "space" && scene.namesNamespace;
  const name = props.metadata.name && !keepsName && random.chance(0.25) ? undefined : `cell-${id}-b`;
  const options = [
    ["retainOnDelete", true],
    ["deleteBeforeReplace", true],
    ...(keepsName ? [] : [["ignoreChanges", ["metadata.name"]]]),
  ];
  const setOption = random.chance(0.35) && withOption(scene, random, id, ...random.pick(options));
  traits.edits.push(`${id} gets ${name ? "another" : "no"} metadata.name`);
  return (after) => {
    if (keepsName) for (const each of Object.values(after)) each.props &&= replaceText(each.props, "cell-space", name);
    set(after[id].props, "metadata.name", name);
    if (setOption) setOption(after);
  };
}

function move(scene, random, traits) {
  const id = random.pick([...OBJECTS, "release", "release", "chart4"].filter((each) => !BLUEPRINTS[each].clusterWide));
  scene.need(id);
  scene.need("other");
  traits.edits.push(`${id} moves to another namespace`);
  return (after) => {
    set(after[id].props, PACKAGES.includes(id) ? "namespace" : "metadata.namespace", scene.namespace("other"));
    (after[id].options.dependsOn ??= []).push(resource("other"));
  };
}

function renameResource(scene, random, traits) {
  const id = random.pick([...OBJECTS, ...PACKAGES, "crd", "patch", "app", "app"]);
  if (id === "app") scene.need(random.pick([...GUARDED, "settings"])).options.parent = scene.component("app");
  else scene.need(id);
  const aliased = random.chance(0.55);
  const setOption =
    !aliased && id !== "app" && random.chance(0.25) && withOption(scene, random, id, "retainOnDelete", true);
  traits.edits.push(`${id} is renamed ${aliased ? "with" : "without"} an alias`);
  return (after) => {
    if (aliased) addAlias(after[id], { name: scene.program[id].name });
    after[id].name = `cell-new-${id}`;
    if (setOption) setOption(after);
  };
}

function reparent(scene, random, traits) {
  const id = random.pick([...OBJECTS, "release", "chart4"]);
  scene.need(id);
  const aliased = random.chance(0.55);
  traits.edits.push(`${id} gets a new parent ${aliased ? "with" : "without"} an alias`);
  return (after) => {
    if (aliased) addAlias(after[id], { parent: scene.program[id].options.parent ?? null });
    after[id].options.parent = scene.component("wrapper", after);
  };
}

function changeApiVersion(scene, random, traits) {
  const id = random.pick(["topic", "topic", "gadget"]);
  const { apiVersion, kind } = scene.need(id).props;
  const aliased = random.chance(0.5);
  traits.edits.push(`${id} gets a new apiVersion ${aliased ? "with" : "without"} an alias`);
  return (after) => {
    if (aliased) addAlias(after[id], { type: `kubernetes:${apiVersion}:${kind}` });
    after[id].props.apiVersion = apiVersion.replace("v1beta2", "v1");
  };
}

function repackage(scene, random, traits) {
  const [from, to] = random.pick([
    ["chart3", "chart4"],
    ["chart3", "chart4"],
    ["group1", "group2"],
    ["release", "chart4"],
  ]);
  const { props } = scene.need(from);
  const namespace = props.namespace ?? get(props, "objs.0.metadata.namespace");
  traits.edits.push(`${from} becomes ${to}`);
  return (after) =>
    Object.assign(after[from], { type: BLUEPRINTS[to].type, props: BLUEPRINTS[to].props(`cell-${from}`, namespace) });
}

function declareTwice(scene, random, traits) {
  const id = random.pick(OBJECTS);
  scene.need(id).props.metadata.name = `cell-${id}`;
  const copyIn = (program) => {
    const {
      type,
      props,
      options: { provider, dependsOn = [] },
    } = structuredClone(program[id]);
    program.twin = { type, name: "cell-twin", props, options: { provider, dependsOn: [...dependsOn, resource(id)] } };
  };
  const removes = random.chance(0.4);
  traits.edits.push(removes ? `one of two declarations of ${id} is removed` : `${id} is declared twice`);
  if (!removes) return copyIn;
  traits.finishing.push(() => copyIn(scene.program));
  return (after) => delete after.twin;
}

function add(scene, random, traits) {
  const id = random.pick([...OBJECTS, ...PACKAGES, "patch"].filter((each) => each !== "space"));
  scene.need(id);
  traits.edits.push(`${id} is added`);
  return () => withDependents([id], scene.program).forEach((each) => delete scene.program[each]);
}

function remove(scene, random, traits) {
  const id = random.pick([...OBJECTS, ...PACKAGES, "crd", "widget", "patch", "other"]);
  scene.need(id === "crd" ? "widget" : id);
  if (id === "space") scene.need(random.pick(GUARDED));
  const keep = random.weighted([
    { weight: 5 },
    { weight: 2, how: "retainOnDelete" },
    { how: "all retained" },
    { weight: 2, how: "deletedWith" },
  ]).how;
  traits.edits.push(`${id} is removed${keep ? ` (${keep})` : ""}`);
  traits.finishing.push(() => {
    const going = [...withDependents([id], scene.program)];
    for (const each of keep === "all retained" ? going : keep === "retainOnDelete" ? [id] : [])
      scene.program[each].options.retainOnDelete = true;
    if (keep !== "deletedWith") return;
    for (const each of going)
      if (references(scene.program[each]).includes(id)) scene.program[each].options.deletedWith = resource(id);
    if (going.length === 1 && id !== "space") scene.program[id].options.deletedWith = resource("space");
  });
  return (after) => withDependents([id], after).forEach((each) => delete after[each]);
}

const IDENTITY_EDITS = [
  { weight: 6, plan: renameObject },
  { weight: 2, plan: move },
  { weight: 7, plan: renameResource },
  { weight: 3, plan: reparent },
  { weight: 2, plan: changeApiVersion },
  { weight: 1.5, plan: repackage, last: true },
  { weight: 2, plan: declareTwice, last: true },
  { weight: 2, plan: add, last: true },
  { weight: 9, plan: remove, last: true },
];

module.exports = { IDENTITY_EDITS };
