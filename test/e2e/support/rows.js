// For tests that put many small programs in one stack.
const { lab } = require("../../rig");
const { kit } = require("../../rig/kit");

/** The rig's builders for one row: its resources stand under a component of their own, in a namespace of their own. */
function builders(tag, type = `ways:index:${tag}`) {
  const k = kit(tag, lab.port);
  const parent = new k.pulumi.ComponentResource(type, tag);
  const own = (opts) => ({ parent, ...opts });
  const { ConfigMap } = k.k8s.core.v1;
  let space;
  const c = {
    ...k,
    own,
    local: k.kubeconfig({ host: "localhost" }),
    provider: (args, opts, name) => k.provider(args, own(opts), name),
    namespace: (opts, more) => (space = k.namespace(own(opts), more)).metadata.name,
    here: () => space?.metadata.name ?? c.namespace(),
    deployment: (opts, more) => k.deployment(c.here(), own(opts), more),
    late: (value, generation) => k.late(value, generation, own()),
    claim(logical, name, opts, spec) {
      const size = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
      return new k.k8s.core.v1.PersistentVolumeClaim(
        logical,
        { metadata: k.meta(name, c.here()), spec: { ...size, ...spec } },
        own(opts),
      );
    },
    settings(mode, name, opts) {
      const settings = new ConfigMap(
        "settings",
        { metadata: { name, namespace: c.here() }, data: { mode } },
        own(opts),
      );
      c.deployment({}, { envFrom: [{ configMapRef: { name: settings.metadata.name } }] });
    },
    web(selector, labels, opts, annotations) {
      const metadata = k.meta("web", c.here(), annotations && { annotations });
      const spec = { selector, template: { ...k.pod("web", "web:1"), metadata: { labels } } };
      return new k.k8s.apps.v1.Deployment("web", { metadata, spec }, own(opts));
    },
    /** A claim under a provider of its own. */
    under: (args, opts, name) => c.claim("uploads", "uploads", { provider: c.provider(args, opts, name) }),
  };
  return c;
}

const tagOf = (stackTag, row) => `${stackTag}x${row}x`;

module.exports = { builders, tagOf };
