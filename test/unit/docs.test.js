// Keeps the manual in step with the code. After a message changes, HOLDFAST_WRITE_DOCS=1 writes it into its policy's page.
const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, describe, test } = require("node:test");
const holdfast = require("pulumi-holdfast");
const testing = require("pulumi-holdfast/testing");
const { RULES } = require("../../dist/src/run/rules");
const { HELP } = require("../../dist/src/cli/help");
const { judgeModel } = require("./support/run");
const { GUARDED_KINDS } = require("../../dist/src/kubernetes/kinds");
const { managedCluster } = require("../../dist/src/kubernetes/managed-clusters");
const { objectKind } = require("../../dist/src/kubernetes/objects");
const { replacingPaths } = require("../../dist/src/kubernetes/replace-rules");
const { CannotJudge } = require("../../dist/src/model/errors");
const { parsePaths } = require("../../dist/src/model/paths");
const { DEFAULT_SETTINGS, SETTINGS_SCHEMA } = require("../../dist/src/settings/schema");
const { parseExport } = require("../../dist/src/pulumi/parse-export");
const { findProject } = require("../../dist/src/pulumi/project");
const { FIELDS } = require("../../dist/src/testing/mistakes");
const { claim, kubeconfig, namespace, provider } = require("./support/literals");
const {
  ROOT,
  blocks,
  changeIn,
  codeSpans,
  filesIn,
  headings,
  prose,
  read,
  rows,
  section,
} = require("./support/manual");

const NOW = new Date("2026-12-25T12:00:00Z");
const STACK = { organisation: "acme", project: "shop", stack: "prod" };
const CLI = path.join(ROOT, "dist/src/cli/main.js");
const PAGES = [
  "README.md",
  "CHANGELOG.md",
  "CONTRIBUTING.md",
  ...filesIn("docs").filter((file) => file.endsWith(".md")),
];

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "holdfast-docs-"));
after(() => fs.rmSync(scratch, { recursive: true, force: true }));

const judge = (scenario) =>
  testing.evaluate({ deployed: [], proposed: [], stack: "acme/shop/prod", now: NOW, ...scenario });
const pageOf = (name) => `docs/policies/${name}.md`;
const configIn = (text) => blocks(text, "json").map((block) => JSON.parse(block))[0];
const firstColumn = (text) => rows(text).flatMap(([cell]) => codeSpans(cell));
const assertSameMembers = (actual, expected) => assert.deepEqual([...actual].sort(), [...expected].sort());

/** Replaces the page's first `text` block. */
function writeMessage(page, message) {
  const text = read(page).replace(/(?<=^```text\n)[^]*?(?=^```$)/m, () => `${message}\n`);
  fs.writeFileSync(path.join(ROOT, page), text);
}

/** The findings of the policies whose situation is not a change to a program. */
const STAGED = {
  "deployed-state-readable"() {
    try {
      return findProject({ name: STACK.project, env: {} });
    } catch (error) {
      return judgeModel({ stack: STACK, deployed: error }).findings;
    }
  },
  "preview-before-update"() {
    const preview = () => {
      throw new CannotJudge("its preview fails, as a server reports an error of its own");
    };
    const deployed = parseExport(exportOf(SHOP));
    return judgeModel({ stack: STACK, preview: false, now: NOW, deployed, sources: { preview } }).findings;
  },
  "no-wrong-cluster"() {
    const shop = (uid) =>
      [namespace(), claim()].map(({ type, inputs }, index) => ({
        apiVersion: "v1",
        kind: type.split(":").at(-1),
        metadata: { ...inputs.metadata, uid: `${uid}-${index}` },
      }));
    const deployed = [namespace(), claim()].map((each, index) => ({
      ...each,
      provider: undefined,
      outputs: shop("staging")[index],
    }));
    return judge({
      deployed,
      proposed: deployed.slice(0, 1),
      stack: "acme/shop/staging",
      files: { "~/.kube/config": kubeconfig({ name: "prod", server: "https://prod.example.com" }) },
      answers: { cluster: shop("prod") },
    }).findings;
  },
  "no-pending-deletion"() {
    const live = [provider(), namespace("shop-eu"), claim({ metadata: { namespace: "shop-eu" } })];
    return judge({
      deployed: [...live, namespace("shop", { pendingDeletion: true }), claim({}, { pendingDeletion: true })],
      proposed: live,
    }).findings;
  },
};

describe("the policies' pages", () => {
  test("each policy has a page, and each page a policy", () => {
    assertSameMembers(filesIn("docs/policies"), ["README", ...RULES.map(({ name }) => name)].map(pageOf));
  });

  test("the index lists the policies in order, with their levels", () => {
    const expected = RULES.map(({ name, level, description }) => [`[\`${name}\`](${name}.md)`, level, description]);
    if (process.env.HOLDFAST_WRITE_DOCS) {
      const table = expected.map((cells) => `| ${cells.join(" | ")} |\n`).join("");
      fs.writeFileSync(
        path.join(ROOT, pageOf("README")),
        read(pageOf("README")).replace(/(^\| \[`.*\n)+/m, () => table),
      );
    }
    assert.deepEqual(rows(read(pageOf("README")).split("\n## ")[0]), expected);
  });

  for (const rule of RULES) {
    const { name } = rule;
    const own = (findings) => findings.filter(({ policy }) => policy === name);

    test(`${name} has its level, its sections and its options`, () => {
      const page = read(pageOf(name));
      const shape = [name, "Avoid", "Prefer", "Why", "Options", "When not to use it"];
      assert.deepEqual(
        headings(page).filter((title) => shape.includes(title)),
        shape,
      );
      assert.equal(/Default level: (\w+)/.exec(page)?.[1], rule.level);
      const [options, text] = [name === "pack-settings" ? {} : (rule.options ?? {}), section(page, "Options")];
      assertSameMembers(firstColumn(text), Object.keys(options));
      const parts = Object.values(options).flatMap(
        (option) => option.enum ?? Object.keys(option.items?.properties ?? {}),
      );
      assert.deepEqual(
        parts.filter((part) => !codeSpans(text).includes(part)),
        [],
      );
    });

    test(`${name} prints the message shown under Avoid`, () => {
      const page = read(pageOf(name));
      const avoid = section(page, "Avoid");
      const findings =
        STAGED[name]?.() ?? judge({ ...blocks(avoid, "diff").map(changeIn)[0], config: configIn(avoid) }).findings;
      assert.equal(own(findings).length, 1);
      const [{ message }] = own(findings);
      if (process.env.HOLDFAST_WRITE_DOCS) writeMessage(pageOf(name), message);
      assert.deepEqual(blocks(section(read(pageOf(name)), "Avoid"), "text"), [message]);
    });

    if (name in STAGED) continue;
    test(`${name} is content with what is shown under Prefer`, () => {
      const [avoid, prefer] = ["Avoid", "Prefer"].map((title) => section(read(pageOf(name)), title));
      const changes = blocks(prefer, "diff").map(changeIn);
      assert.ok(changes.length || configIn(prefer), "there is no example");
      for (const change of changes.length ? changes : [{}]) {
        const { findings } = judge({ ...change, config: configIn(prefer) ?? configIn(avoid) });
        assert.deepEqual(
          findings.filter(({ policy, level }) => policy === name || level === "mandatory"),
          [],
        );
      }
    });
  }

  test("the fields that replace an object are those of the code", () => {
    const groups = { Deployment: "apps", DaemonSet: "apps", StatefulSet: "apps" };
    const table = rows(section(read(pageOf("no-guarded-replacement")), "Why"));
    assert.ok(table.length);
    for (const [kinds, fields] of table) {
      for (const kind of kinds.split(", ")) {
        const known = replacingPaths(objectKind(groups[kind] ?? "", "v1", kind), {}, undefined, {}).map((field) =>
          field.join("."),
        );
        assertSameMembers(
          codeSpans(fields),
          fields.includes("such as") ? known.filter((field) => fields.includes(`\`${field}\``)) : known,
        );
      }
    }
  });

  test("the fields named for a managed cluster are among those of the code", () => {
    const table = rows(section(read(pageOf("no-guarded-replacement")), "Managed clusters")).map((cells) =>
      cells.map(codeSpans),
    );
    assert.equal(table.length, read("src/kubernetes/managed-clusters.ts").match(/^ +type: \//gm).length);
    for (const [[type], ...named] of table) {
      const known = managedCluster(type).fields.map(({ pattern }) => pattern.join("."));
      for (const path of parsePaths(named.flat())) assert.ok(known.includes(path.join(".")), `${type}: ${path}`);
    }
  });
});

describe("the worked example", () => {
  const volume = (name, storage, persistentVolumeReclaimPolicy) => ({
    apiVersion: "v1",
    kind: "PersistentVolume",
    metadata: { name },
    spec: { capacity: { storage }, persistentVolumeReclaimPolicy },
  });
  const liveClaim = (name, annotations) => ({
    apiVersion: "v1",
    kind: "PersistentVolumeClaim",
    metadata: { name, namespace: "shop", annotations },
    spec: { volumeName: name },
  });
  const cluster = [
    liveClaim("uploads"),
    volume("uploads", "20Gi", "Retain"),
    liveClaim("ledger", { "meta.helm.sh/release-name": "billing" }),
    volume("ledger", "200Gi", "Delete"),
  ];
  const prod = provider({ kubeconfig: kubeconfig({ name: "prod-eu" }) });

  for (const page of ["README.md", "docs/how-it-decides.md"]) {
    test(`${page} shows the finding that Holdfast prints`, () => {
      const { findings } = judge({ deployed: [prod, namespace(), claim()], proposed: [prod], answers: { cluster } });
      const messages = findings.map(({ message }) => message);
      if (process.env.HOLDFAST_WRITE_DOCS) writeMessage(page, messages[0]);
      assert.deepEqual(blocks(read(page), "text"), messages);
    });
  }
});

describe("links", () => {
  const anchorOf = (title) =>
    title
      .toLowerCase()
      .replace(/\]\([^)]*\)/g, "")
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-");
  // Some file systems ignore case, and a link that relies on that breaks on the others.
  const exists = (file) =>
    file === "." ||
    (exists(path.posix.dirname(file)) &&
      fs.readdirSync(path.join(ROOT, path.posix.dirname(file))).includes(path.posix.basename(file)));
  const leadsTo = (file, anchor) =>
    exists(file) && (!anchor || !file.endsWith(".md") || headings(read(file)).map(anchorOf).includes(anchor));

  for (const page of PAGES) {
    test(`each relative link in ${page} leads to a file and a heading`, () => {
      const targets = [...prose(read(page)).matchAll(/\]\((?!\w+:)([^)\s]+)\)/g)].map((match) => match[1]);
      const broken = targets.filter((target) => {
        const [file, anchor] = target.split("#");
        return !leadsTo(file ? path.posix.join(path.posix.dirname(page), file) : page, anchor);
      });
      assert.deepEqual(broken, []);
    });
  }

  test("each file and folder that architecture.md names exists", () => {
    const named = codeSpans(read("docs/architecture.md")).filter((span) => /^(src|policies)\//.test(span));
    assert.ok(named.length);
    assert.deepEqual(
      named.filter((file) => !exists(file.replace(/\/$/, ""))),
      [],
    );
  });

  test("each page that the source names exists", () => {
    const sources = ["src", "policies", "scripts", "examples"].flatMap(filesIn);
    const named = sources.flatMap((source) =>
      [...read(source).matchAll(/(?<![\w/])(docs\/[\w/.-]+\.(?:md|json))(?:#([\w-]+))?/g)].map(([, file, anchor]) => ({
        source,
        file,
        anchor,
      })),
    );
    assert.ok(named.length);
    assert.deepEqual(
      named.filter(({ file, anchor }) => !leadsTo(file, anchor)),
      [],
    );
  });
});

test("each recipe that prints commands has an end-to-end test that takes them from the page", () => {
  const page = read("docs/tasks.md");
  const tests = filesIn("test/e2e").map(read).join("\n");
  const recipes = headings(page).filter((title) => title !== "Tasks" && blocks(section(page, title), "sh").length);
  assert.ok(recipes.length);
  assert.deepEqual(
    recipes.filter((title) => !tests.includes(`recipe("${title}")`)),
    [],
  );
});

describe("settings and waivers", () => {
  test("each setting is listed with its default", () => {
    const listed = rows(section(read("docs/settings.md"), "pack-settings")).map(([name, value]) => [
      codeSpans(name)[0],
      codeSpans(value)[0],
    ]);
    assert.deepEqual(
      Object.fromEntries(listed),
      Object.fromEntries(Object.keys(SETTINGS_SCHEMA).map((name) => [name, JSON.stringify(DEFAULT_SETTINGS[name])])),
    );
  });

  test("each field of a central waiver is listed", () => {
    assertSameMembers(
      firstColumn(section(read("docs/waivers.md"), "Central waivers")),
      Object.keys(SETTINGS_SCHEMA.waivers.items.properties),
    );
  });

  test("each guarded kind is listed", () => {
    const table = rows(section(read("docs/settings.md"), "What is guarded"));
    const custom = table.flatMap(([group, kinds]) =>
      codeSpans(group).flatMap((name) => kinds.split(", ").map((kind) => `${name}/${kind}`)),
    );
    const builtIn = table.flatMap(([group, kinds]) => (codeSpans(group).length ? [] : kinds.split(/\W+/)));
    assertSameMembers(
      custom,
      [...GUARDED_KINDS.keys()].filter((key) => custom.includes(key) || !builtIn.includes(key.split("/")[1])),
    );
  });

  test("each configuration shown outside Avoid is well formed", () => {
    const pages = ["docs/settings.md", "docs/waivers.md", ...filesIn("docs/policies")];
    const shown = pages.flatMap((page) => blocks(read(page).replace(/## Avoid[^]*?## Prefer/, ""), "json"));
    assert.ok(shown.length);
    for (const block of [...shown, ...filesIn("examples/settings").map(read)])
      assert.deepEqual(judge({ config: JSON.parse(block) }).findings, [], block);
  });

  test("each waiver shown lets the removal on no-guarded-removal's page through, until its date", () => {
    const removal = changeIn(blocks(read(pageOf("no-guarded-removal")), "diff")[0]);
    const page = read("docs/waivers.md");
    const [, key, value] = /^pulumi config set (\S+) "(.*)"$/m.exec(page);
    const waivers = [
      { stackConfig: { [key]: value } },
      { stackConfig: { [key]: /`"(v1 .*?)"`/.exec(page)[1] } },
      { env: { HOLDFAST_ALLOW: /^HOLDFAST_ALLOW="(.*?)"/m.exec(page)[1] } },
      { config: configIn(page) },
    ];
    for (const waiver of waivers) {
      const blocked = ["2027-01-08T23:59:59Z", "2027-01-09T00:00:00Z"].map(
        (moment) => judge({ ...removal, ...waiver, now: new Date(moment) }).blocked,
      );
      assert.deepEqual(blocked, [false, true], JSON.stringify(waiver));
    }
  });
});

const entry = (kind, name, id) => {
  const [objectName, space] = id.split("/").reverse();
  const type = `kubernetes:core/v1:${kind}`;
  return {
    urn: `urn:pulumi:prod::shop::${type}::${name}`,
    type,
    id,
    custom: true,
    inputs: { metadata: { name: objectName, namespace: space } },
  };
};
const ROOT_ENTRY = { urn: "urn:pulumi:prod::shop::pulumi:pulumi:Stack::shop-prod", type: "pulumi:pulumi:Stack" };
const SHOP = [entry("Namespace", "shop", "shop"), entry("PersistentVolumeClaim", "uploads", "shop/uploads")];
const exportOf = (entries) => ({ version: 3, deployment: { resources: [ROOT_ENTRY, ...entries] } });
const previewRemoving = (entries, config) => ({
  config,
  steps: [
    { op: "same", urn: ROOT_ENTRY.urn, oldState: ROOT_ENTRY, newState: ROOT_ENTRY },
    ...entries.map((oldState) => ({ op: "delete", urn: oldState.urn, oldState })),
  ],
  changeSummary: { same: 1, delete: entries.length },
});

describe("commands.md", () => {
  const page = read("docs/commands.md");
  const schema = JSON.parse(read("docs/check.schema.json"));

  /** Stricter than the schema: a field that it lacks is a fault. Returns the places that the value fills. */
  function assertFits(value, { type, enum: choices, items, properties, required }, place) {
    assert.equal(Array.isArray(value) ? "array" : Number.isInteger(value) ? "integer" : typeof value, type, place);
    assert.ok(choices?.includes(value) ?? true, place);
    if (items) return [place, ...value.flatMap((item) => assertFits(item, items, `${place}[]`))];
    if (!properties) return [place];
    assert.deepEqual(
      required.filter((key) => !(key in value)),
      [],
      place,
    );
    return [
      place,
      ...Object.entries(value).flatMap(([key, item]) => assertFits(item, properties[key] ?? {}, `${place}.${key}`)),
    ];
  }
  const placesIn = ({ items, properties = {} }, place) => [
    place,
    ...(items ? placesIn(items, `${place}[]`) : []),
    ...Object.entries(properties).flatMap(([key, inner]) => placesIn(inner, `${place}.${key}`)),
  ];

  test("the usage is the command's own", () => assert.ok(page.includes(`    ${/^Usage: (.*)/.exec(HELP.check)[1]}\n`)));

  test("the command's JSON fits the schema, and fills every field of it", () => {
    const input = JSON.stringify(
      previewRemoving(SHOP, { "holdfast:allow-unused": "2999-01-01 old", "holdfast:allow-malformed": "soon" }),
    );
    const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, "check", "-", "--format", "json"], {
      input,
      encoding: "utf8",
    });
    assert.equal(status, 1, stderr);
    // Some fields come only from a cluster.
    const metadata = { name: "ledger", namespace: "shop", annotations: { "meta.helm.sh/release-name": "billing" } };
    const spec = { capacity: { storage: "1Gi" }, persistentVolumeReclaimPolicy: "Retain" };
    const cluster = [
      { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata, spec: { volumeName: "disk" } },
      { apiVersion: "v1", kind: "PersistentVolume", metadata: { name: "disk" }, spec },
    ];
    const { findings } = judge({ deployed: [provider(), namespace()], proposed: [provider()], answers: { cluster } });
    const reports = [JSON.parse(stdout), { ...JSON.parse(stdout), findings }];
    assertSameMembers(
      new Set(reports.flatMap((each) => assertFits(each, schema, "report"))),
      placesIn(schema, "report"),
    );
  });

  test("the tables list the schema's fields", () => {
    const finding = schema.properties.findings.items;
    for (const [title, { properties }] of Object.entries({
      JSON: schema,
      "A finding": finding,
      "A casualty": finding.properties.casualties.items,
    })) {
      assert.deepEqual(firstColumn(section(page, title)), Object.keys(properties));
    }
  });
});

describe("api.md", () => {
  const page = read("docs/api.md");
  const runExample = (title, modules) =>
    new Function("require", blocks(section(page, title), "js")[0])((name) => modules[name] ?? require(name));

  test("the tables list every field of a scenario and of a resource", () => {
    assertSameMembers(firstColumn(section(page, "The scenario")), FIELDS.scenario);
    assertSameMembers(firstColumn(section(page, "A resource")), FIELDS.literal);
  });

  for (const title of ["evaluate", "From a real stack"]) {
    test(`the assertions under "${title}" hold`, (t) => {
      const evaluate = t.mock.fn(testing.evaluate);
      runExample(title, {
        "pulumi-holdfast/testing": { ...testing, evaluate },
        "./state.json": exportOf(SHOP),
        "./holdfast.json": configIn(read("docs/settings.md")),
      });
      assert.ok(evaluate.mock.callCount() > 1);
    });
  }

  test("each policy is exported under its name in camel case, and all in a list", () => {
    assert.deepEqual(
      holdfast.policies.map(({ name }) => name),
      RULES.map(({ name }) => name),
    );
    const named = Object.entries(holdfast).filter(([key]) => key !== "policies");
    assert.equal(named.length, RULES.length);
    for (const [, { name }] of named)
      assert.equal(holdfast[name.replace(/-(.)/g, (_, letter) => letter.toUpperCase())]?.name, name);
  });

  test("the pack of one's own has Holdfast's policies, and its own objects to an unpinned image", (t) => {
    const PolicyPack = t.mock.fn(class {});
    runExample("A pack of your own", { "@pulumi/policy": { PolicyPack } });
    const [, { policies }] = PolicyPack.mock.calls[0].arguments;
    assert.deepEqual(
      policies.map(({ name }) => name),
      ["pack-settings", "deployed-state-readable", "no-provider-downgrade", "no-guarded-removal", "no-latest-tag"],
    );
    const report = t.mock.fn();
    for (const image of ["web:1", "web:latest"])
      policies
        .at(-1)
        .validateResource({ props: { spec: { template: { spec: { containers: [{ image }] } } } } }, report);
    assert.equal(report.mock.callCount(), 1);
  });
});
