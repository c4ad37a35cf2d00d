// Reads the manual's pages, and turns their example programs into literals for `evaluate`.
const fs = require("node:fs");
const path = require("node:path");
const { kubeconfig } = require("./literals");

const ROOT = path.join(__dirname, "../../..");
const FENCE = /^```(\w*)\n([^]*?)^```$/gm;

const read = (file) => fs.readFileSync(path.join(ROOT, file), "utf8").replaceAll("\r", "");
const filesIn = (folder) =>
  fs.readdirSync(path.join(ROOT, folder), { withFileTypes: true }).flatMap((entry) => {
    if (entry.name === "node_modules") return [];
    return entry.isDirectory() ? filesIn(`${folder}/${entry.name}`) : [`${folder}/${entry.name}`];
  });

const blocks = (text, language) =>
  [...text.matchAll(FENCE)].filter((match) => match[1] === language).map((match) => match[2].trimEnd());
const prose = (text) => text.replace(FENCE, "");
const headings = (text) => [...prose(text).matchAll(/^#+ (.*)/gm)].map((match) => match[1]);
const codeSpans = (text) => [...text.matchAll(/`([^`]+)`/g)].map((match) => match[1]);

/** What stands between a heading and the next one. */
function section(text, title) {
  const found = text.split(/^#{2,} /m).find((part) => part.startsWith(`${title}\n`));
  if (found === undefined) throw new Error(`There is no section "${title}".`);
  return found;
}

/** The cells of each table's body. */
const rows = (text) =>
  [...text.matchAll(/^\|[ |-]+\|\n((?:\|.*\n)+)/gm)].flatMap(([, body]) =>
    body
      .trim()
      .split("\n")
      .map((row) => row.slice(2, -2).split(" | ")),
  );

class Output {
  constructor(resource, value) {
    Object.assign(this, { resource, value });
  }
}

/** Runs a program against a stand-in for the Kubernetes SDK, and returns what it declares. */
function declaredBy(program) {
  const literals = [];
  const declare = (names, name, args, { provider, version = "4.25.0", ...options } = {}) => {
    const [group, apiVersion, kind] = names;
    const dependsOn = {};
    const inputs = Object.fromEntries(
      Object.entries(args).map(([key, input]) => {
        const resolve = (_, value) =>
          value instanceof Output ? ((dependsOn[key] ??= []).push(value.resource), value.value) : value;
        return [key, JSON.parse(JSON.stringify(input, resolve))];
      }),
    );
    literals.push({
      type: kind ? `kubernetes:${group}/${apiVersion}:${kind}` : "pulumi:providers:kubernetes",
      name,
      inputs,
      dependsOn,
      version,
      provider: provider?.name,
      ...options,
    });
    return { name, metadata: { name: new Output(name, inputs.metadata?.name) } };
  };
  const sdk = (names) =>
    new Proxy(class {}, {
      get: (_, key) =>
        key === "get" ? (name, id) => declare(names, name, {}, { id, external: true }) : sdk([...names, key]),
      construct: (_, args) => declare(names, ...args),
    });
  const given = {
    k8s: sdk([]),
    spec: {},
    selector: { matchLabels: { app: "web" } },
    kubeconfigFor: (server) => kubeconfig({ server }),
  };
  new Function(...Object.keys(given), program)(...Object.values(given));
  return literals;
}

/** Both sides of a `diff` block. */
function changeIn(diff) {
  const without = (mark) =>
    declaredBy(
      diff
        .split("\n")
        .filter((line) => !line.startsWith(mark))
        .map((line) => line.slice(1))
        .join("\n"),
    );
  return { deployed: without("+"), proposed: without("-") };
}

module.exports = { ROOT, blocks, changeIn, codeSpans, filesIn, headings, prose, read, rows, section };
