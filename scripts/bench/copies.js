// Large states and previews, made by copying what the engine wrote for a stack of ten resources.
const { must } = require("../../test/rig");
const { deployed, shops } = require("./stack");

const isOwn = ({ urn }) => urn.includes("::kubernetes:");

/** Every name in the small stack ends in -0, and each copy gets its own number. */
function multiplied(entries, size) {
  const group = JSON.stringify(entries.filter(isOwn));
  const copies = Array.from({ length: size / 10 }, (_, index) =>
    JSON.parse(group.replace(/-0(?=["/\\])/g, `-${index}`)),
  );
  return [...entries.filter((entry) => !isOwn(entry)), ...copies.flat()];
}

async function capture() {
  const project = await deployed(10, (it) => ({ resources: shops(it, 10) }));
  const json = async (...args) => JSON.parse((await must(project.pulumi(args))).stdout);
  const preview = () => json("preview", "--json", "--show-sames");
  const [state, unchanged] = [await json("stack", "export", "--show-secrets"), await preview()];
  project.declare({ resources: shops(project, 10, { host: "localhost" }) });
  const previews = { unchanged, "provider replaced": await preview() };
  return {
    project,
    state: (size) => ({
      ...state,
      deployment: { ...state.deployment, resources: multiplied(state.deployment.resources, size) },
    }),
    preview: (kind, size) => ({ ...previews[kind], steps: multiplied(previews[kind].steps, size) }),
  };
}

let captured;
module.exports = { copies: () => (captured ??= capture()) };
