// A change is `{ id, edits, before, after }`. Each side is a program as plain data: a map from an id to `{ type, name, props, options }`.
// With `read`, an ID, the resource is a `.get`. With `inside`, an output, it is made inside an `apply` of that.
// The word "cell" stands for a tag that is given when the program runs. These objects stand for what JSON cannot hold:
//   { $resource: id }           a resource, in an option
//   { $output: id, path }       one of its outputs
//   { $late: value, from: id }  a value that is unknown while that resource is being replaced. With `output`, an update will do
//   { $secret: value }, { $kubeconfig: options }, { $folder: "chart" | "depot" | "rendered" }
const resource = (id) => ({ $resource: id });
const output = (id, path = "metadata.name") => ({ $output: id, path });

const get = (value, path) => path.split(".").reduce((inner, key) => inner?.[key], value);

/** Sets a dotted path, or deletes it for undefined. */
function set(target, path, value) {
  const keys = path.split(".");
  const last = keys.pop();
  const holder = keys.reduce((inner, key) => (value === undefined ? inner?.[key] : (inner[key] ??= {})), target);
  if (value !== undefined) holder[last] = structuredClone(value);
  else if (holder) delete holder[last];
}

/** The ids that a value refers to. */
function references(value) {
  if (typeof value !== "object" || value === null) return [];
  const own = value.$resource ?? value.$output ?? ("$late" in value ? value.from : undefined);
  return [...(own ? [own] : []), ...Object.values(value).flatMap(references)];
}

/** `ids`, and all in the programs that refer to them, however indirectly. */
function withDependents(ids, ...programs) {
  const found = new Set(ids);
  for (const id of found) {
    for (const [other, declaration] of programs.flatMap(Object.entries))
      if (references(declaration).includes(id)) found.add(other);
  }
  return found;
}

const without = (program, ids) => Object.fromEntries(Object.entries(program).filter(([id]) => !ids.has(id)));

/** Whether every reference leads somewhere, and none leads back. */
const isSound = (program) =>
  Object.entries(program).every(([id, declaration]) =>
    references(declaration).every((target) => target in program && !withDependents([id], program).has(target)),
  );

module.exports = { get, isSound, output, references, resource, set, withDependents, without };
