const { output, resource, set } = require("../model");
const { BLUEPRINTS } = require("./blueprints");

const RENDERS = /Chart|ConfigGroup/;

/** The program before a change. Edits ask it for what they need, and it writes each resource in one of the ways that people do. */
class Scene {
  program = {};

  /** `provider` is "default", "shared" with the other changes in the stack, or "own". */
  constructor(random, provider, { namespaceFromProvider = false } = {}) {
    Object.assign(this, { random, provider, namespaceFromProvider });
    this.namesNamespace = namespaceFromProvider || random.chance(0.3);
    if (provider === "shared") this.program.provider = { type: "Provider", shared: true };
    if (provider === "own") {
      const kubeconfig = { $kubeconfig: { form: random.pick(["yaml", "secret", "secret", "json", "path"]) } };
      const props = {
        kubeconfig,
        ...(namespaceFromProvider && { namespace: "cell-space" }),
        ...(random.chance(0.2) && { clusterIdentifier: "one" }),
      };
      this.program.provider = { type: "Provider", name: "cell-provider", props, options: {} };
    }
    this.need("space");
  }

  /** How a resource says which Namespace it is in: by its output, or as text with `dependsOn`. */
  namespace(id) {
    return this.namesNamespace ? `cell-${id}` : output(id);
  }

  /** The resource of that id, added if it is not there yet. */
  need(id) {
    if (this.program[id]) return this.program[id];
    const { type, props, needs, clusterWide, isObject } = BLUEPRINTS[id];
    if (needs) this.need(needs);
    const omitsNamespace = clusterWide || (this.namespaceFromProvider && !RENDERS.test(type));
    const added = {
      type,
      name: `cell-${id}`,
      props: props(`cell-${id}`, omitsNamespace ? undefined : this.namespace("space")),
      options: this.options(),
    };
    const waitsFor = [...(needs ? [needs] : []), ...(this.namesNamespace && !clusterWide ? ["space"] : [])];
    if (waitsFor.length) added.options.dependsOn = waitsFor.map(resource);
    const isNamedElsewhere = type.endsWith(".Namespace") && this.namesNamespace;
    if (isObject && !isNamedElsewhere && this.random.chance(0.2)) set(added.props, "metadata.name", undefined);
    if (this.random.chance(0.15)) added.options.parent = this.component("app");
    else if (!clusterWide && this.random.chance(0.07)) added.options.parent = resource("space");
    return (this.program[id] = added);
  }

  options() {
    return this.provider === "default" ? {} : { provider: resource("provider") };
  }

  component(id, program = this.program) {
    program[id] ??= { type: "component", name: `cell-${id}`, props: {}, options: {} };
    return resource(id);
  }
}

module.exports = { Scene };
