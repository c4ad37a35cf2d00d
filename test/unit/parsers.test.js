// Whatever Holdfast is given, it has a verdict or a clear error: never a crash, and never a silent pass.
const assert = require("node:assert/strict");
const { describe, test } = require("node:test");
const fc = require("fast-check");
const yaml = require("js-yaml");
const { secret, unknown } = require("pulumi-holdfast/testing");
const { RULES } = require("../../dist/src/run/rules");
const { redeclared } = require("../../dist/src/model/resources");
const { DeployedStack } = require("../../dist/src/model/deployed-stack");
const { judgeSavedPreview } = require("../../dist/src/run/whole-run");
const { judgeModel } = require("./support/run");
const { NO_HOST } = require("../../dist/src/kubernetes/clusters");
const { parseKubeconfig, select } = require("../../dist/src/kubernetes/kubeconfig");
const { CannotJudge } = require("../../dist/src/model/errors");
const { matchesGlob } = require("../../dist/src/model/glob");
const { parsePath } = require("../../dist/src/model/paths");
const { nameOf, parseUrn, splitReference } = require("../../dist/src/model/urn");
const { FORMATS, render } = require("../../dist/src/report/formats");
const { readLocalWaivers } = require("../../dist/src/settings/local-waivers");
const { SavedFileBuffer } = require("../../dist/src/cli/saved-file-buffer");
const { parseExport } = require("../../dist/src/pulumi/parse-export");
const { readSavedJson } = require("../../dist/src/pulumi/saved-json");
const { readSavedPreview } = require("../../dist/src/plan/engine/saved-preview");
const { NOW, judge } = require("./support/cases");
const {
  CLAIM,
  DOWNGRADE,
  NAMESPACE,
  REMOVAL,
  SHOP,
  WEB,
  entry,
  object,
  preview,
  provider,
  same,
  stateOf,
  step,
  written,
} = require("./support/documents");
const literals = require("./support/literals");
const { holds } = require("./support/property");

/** The verdict, or nothing after a clear refusal. The judge turns a crash into a finding, so that is looked for too. */
function outcome(judging) {
  let verdict;
  try {
    verdict = judging();
  } catch (error) {
    if (error instanceof CannotJudge) return undefined;
    throw error;
  }
  for (const { message } of verdict.findings) assert.doesNotMatch(message, /an unexpected \w+ in Holdfast/);
  for (const format of FORMATS)
    assert.doesNotMatch(render({ stack: "s", unseen: [], ...verdict }, format, false), /(?!\n)[\p{Cc}\p{Cf}]|<\{%/u);
  return verdict;
}

function judged(text, { state, config = {}, env = {} } = {}) {
  const read = (content, kind) =>
    readSavedJson(Buffer.from(typeof content === "string" ? content : (JSON.stringify(content) ?? "")), kind);
  return outcome(() =>
    judgeSavedPreview(readSavedPreview(read(text, "preview"), state && parseExport(read(state, "export"))), config, {
      env,
      now: NOW,
    }),
  );
}

const anyText = fc.string({ unit: "binary", maxLength: 12 });
const WORDS = [
  "__proto__",
  "constructor",
  "toString",
  "",
  "*",
  "::",
  "[secret]",
  unknown,
  "4.5.0",
  "delete",
  "replace",
  "same",
  "provider",
  "metadata",
  "\u001b<{%",
];
const FIELDS = [
  "delete",
  "external",
  "taint",
  "pendingReplacement",
  "retainOnDelete",
  "parent",
  "provider",
  "deletedWith",
  "replaceWith",
  "replaceOnChanges",
  "ignoreChanges",
  "dependencies",
  "name",
  "namespace",
];
const word = fc.oneof(
  anyText,
  fc.constantFrom(...WORDS),
  fc.constantFrom(...SHOP.flatMap(({ urn, type, id }) => [urn, type, `${urn}::${id}`])),
);
const key = fc.oneof(word, fc.constantFrom(...FIELDS));
const value = fc.oneof(
  word,
  word,
  fc.boolean(),
  fc.constantFrom(undefined, null, 0, -1, { toString: 1 }, secret("x"), secret(null)),
  fc.array(word, { maxLength: 2 }),
  fc.dictionary(key, word, { maxKeys: 2 }),
  fc.jsonValue({ maxDepth: 2 }),
);

function placesIn(node) {
  return typeof node === "object" && node !== null
    ? Object.keys(node).flatMap((name) => [[node, name], ...placesIn(node[name])])
    : [];
}

/** The document with a few values changed, dropped or added. */
const mutated = (document) =>
  fc
    .array(fc.tuple(fc.noBias(fc.nat(1e6)), fc.option(key, { freq: 2 }), value), { minLength: 1, maxLength: 4 })
    .map((edits) => {
      const copy = JSON.parse(JSON.stringify(document));
      for (const [place, added, content] of edits) {
        const places = placesIn(copy);
        const [owner, name] = places[place % places.length];
        Object.defineProperty(owner, Array.isArray(owner) ? name : (added ?? name), {
          value: structuredClone(content),
          enumerable: true,
          configurable: true,
          writable: true,
        });
      }
      return JSON.parse(JSON.stringify(copy));
    });

const scrap = fc.oneof(
  anyText,
  fc.constantFrom(..."\n\\\"'[]{}:,#*&-?|> \t", "&a ", "*a", "<<: ", "!!binary ", "---\n", '{"steps":'),
);
const damaged = (text) =>
  fc
    .array(fc.tuple(fc.noBias(fc.nat(text.length)), fc.nat(12), scrap), { minLength: 1, maxLength: 3 })
    .map((edits) =>
      edits.reduce((result, [start, cut, added]) => result.slice(0, start) + added + result.slice(start + cut), text),
    );

const RELEASE = {
  ...object("helm.sh/v3:Release", "store", { name: "store", namespace: "shop" }),
  outputs: { resourceNames: { "PersistentVolumeClaim/v1": ["shop/store"] } },
};
const CRD = object("apiextensions.k8s.io/v1:CustomResourceDefinition", "crd", {
  spec: { group: "a.io", names: { kind: "A" } },
});
const EKS = entry("aws:eks/cluster:Cluster", "eks", {
  inputs: { name: "a", vpcConfig: { subnetIds: ["a"] } },
  provider: `${entry("pulumi:providers:aws", "default_6_0_0").urn}::1`,
});
const LINKED = { ...WEB, dependencies: [NAMESPACE.urn], propertyDependencies: { metadata: [NAMESPACE.urn] } };
const [HERE, THERE] = ["one", "two"].map((host) =>
  provider({ kubeconfig: literals.kubeconfig({ server: `https://${host}` }) }),
);
const RENAMED = object("core/v1:Namespace", "shop", { metadata: { name: "store" } });
const BUSY = preview(
  [
    step("update", HERE, provider({ version: "4.18.0" })),
    step("replace", NAMESPACE, RENAMED, {
      replaceReasons: ["metadata"],
      detailedDiff: { "metadata.name": { kind: "update-replace" } },
    }),
    step("replace", EKS, EKS, { replaceReasons: ["name"] }),
    same(LINKED),
    step("update", RELEASE),
    step("create", undefined, CRD),
    step("delete", CLAIM),
  ],
  { config: { "holdfast:allow-x": "2027-01-01 why", "aws:region": "a" } },
);
const STATE = stateOf([HERE, NAMESPACE, CLAIM, LINKED, RELEASE, CRD]);

describe("a saved preview", () => {
  test("any values in it are wrong", () =>
    holds(mutated(BUSY), fc.constantFrom(undefined, STATE), (document, state) => void judged(document, { state })));
  test("any of its bytes are wrong", () => holds(damaged(written(BUSY)), (text) => void judged(text)));

  test("a deletion blocks, whatever is wrong with the other steps", () => {
    holds(mutated(REMOVAL.steps.slice(0, -1)), (others) => {
      fc.pre(!JSON.stringify(others).includes("uploads"));
      assert.notEqual(judged({ ...REMOVAL, steps: [...others, REMOVAL.steps.at(-1)] })?.blocked, false);
    });
  });

  test("a claim's replacement blocks, whatever reasons the engine gives and whatever becomes of its provider", () => {
    const reason = fc.oneof(word, fc.constantFrom("id", "provider", "spec", "spec.storageClassName", "metadata.name"));
    const providers = fc
      .tuple(
        fc.constantFrom("cluster", "other", "default_4_25_0", "default_4_26_0"),
        fc.constantFrom("p1", "p2", unknown),
        fc.constantFrom("[secret]", unknown, literals.kubeconfig()),
      )
      .map(([name, id, kubeconfig]) => ({ ...provider({ kubeconfig }, name), id }));
    const diffs = fc.dictionary(reason, fc.constant({ kind: "update-replace" }), { maxKeys: 2 });
    holds(
      fc.array(reason, { maxLength: 3 }),
      diffs,
      providers,
      providers,
      fc.constantFrom("hidden", "same", "update", "replace"),
      fc.boolean(),
      (replaceReasons, detailedDiff, from, to, op, withState) => {
        // Under a provider that is not configured yet the engine's steps say nothing, and the tables decide.
        fc.pre(
          from.id !== unknown &&
            from.inputs.kubeconfig !== unknown &&
            (to.inputs.kubeconfig !== unknown || replaceReasons.includes("provider")),
        );
        const [old, next] = [from, to].map((under) => ({ ...CLAIM, provider: `${under.urn}::${under.id}` }));
        const own =
          op === "hidden" || to.urn.includes("default")
            ? []
            : [from.urn === to.urn ? step(op, from, to) : step("create", undefined, to)];
        const document = preview([...own, step("replace", old, next, { replaceReasons, detailedDiff })]);
        assert.equal(judged(document, { state: withState ? stateOf([from, old]) : undefined }).blocked, true);
      },
    );
  });

  test("whatever stands around it, a downgrade never passes", () => {
    const log = fc.array(scrap, { maxLength: 8 }).map((parts) => parts.join(""));
    holds(log, log, (before, after) =>
      assert.notEqual(judged(`${before}\n${written(DOWNGRADE)}${after}`)?.blocked, false),
    );
  });

  test("any document arrives whole, in any encoding and in any pieces", () => {
    const encodings = [
      (text) => Buffer.from(text),
      (text) => Buffer.from(text, "utf16le"),
      (text) => Buffer.from(text, "utf16le").swap16(),
    ];
    holds(
      fc.jsonValue({ stringUnit: "binary", maxDepth: 3 }),
      fc.constantFrom(...encodings),
      fc.constantFrom("", "\uFEFF"),
      fc.integer({ min: 1, max: 9 }),
      (steps, encode, mark, size) => {
        const [bytes, buffer] = [encode(mark + written({ steps })), new SavedFileBuffer()];
        for (let start = 0; start < bytes.length; start += size) buffer.add(bytes.subarray(start, start + size));
        assert.equal(written(readSavedJson(buffer.take(), "preview")), written({ steps }));
      },
    );
  });
});

describe("a state export", () => {
  test("whatever is wrong with it, it hides nothing that the preview shows", () => {
    holds(mutated(STATE), fc.constantFrom(DOWNGRADE, REMOVAL), (state, shown) => {
      // An entry with this mark is gone already, which only the state can tell.
      fc.pre(!JSON.stringify(state).includes('"pendingReplacement":true'));
      assert.notEqual(judged(shown, { state })?.blocked, false);
    });
  });

  test("any values are wrong on either side of a change", () => {
    holds(
      mutated(STATE),
      mutated(stateOf([THERE, RENAMED, CLAIM, LINKED, RELEASE])),
      fc.constantFrom(0, 1, 2),
      (deployed, proposed, intact) => {
        outcome(() => {
          const [before, after] = [intact === 1 ? STATE : deployed, intact === 2 ? STATE : proposed].map(parseExport);
          const stack = new DeployedStack(after);
          const circumstances = {
            stack: { project: "shop", stack: "prod" },
            preview: true,
            now: NOW,
            stackConfig: {},
            env: {},
          };
          const settled = new Map(after.map((resource) => [resource.urn, resource]));
          return judgeModel({
            ...circumstances,
            deployed: before,
            host: NO_HOST,
            proposed: after.map((resource) => redeclared(resource, stack.providerOf(resource))),
            settled,
          });
        });
      },
    );
  });
});

describe("a kubeconfig", () => {
  const document = JSON.parse(
    literals.kubeconfig({
      server: "https://two.example.com",
      entry: { extensions: [{ name: "a", extension: { b: 1 } }] },
    }),
  );
  const movingTo = (kubeconfig) =>
    outcome(() =>
      judge({
        deployed: [literals.provider(), ...literals.shop()],
        proposed: [literals.provider({ kubeconfig }), ...literals.shop()],
      }),
    );

  test("a damaged one passes only if it names no other server, and is never quoted", () => {
    holds(
      fc.oneof(
        damaged(yaml.dump(document)),
        damaged(JSON.stringify(document)),
        mutated(document).map((each) => yaml.dump(each)),
      ),
      (text) => {
        const [reading, verdict] = [parseKubeconfig(text, false), movingTo(text)];
        if (
          reading.is === "unreadable" ||
          (reading.is === "parsed" && select(reading.config, {}).cluster?.server === "https://two.example.com")
        )
          assert.ok(verdict.blocked);
        assert.ok(!JSON.stringify(verdict).includes(literals.TOKEN));
      },
    );
  });

  test("it reads alike as YAML and as JSON", () => {
    holds(mutated(document), (each) =>
      assert.deepEqual(parseKubeconfig(yaml.dump(each), true), parseKubeconfig(JSON.stringify(each), true)),
    );
  });

  test("any value is given as one, and is never quoted", () =>
    holds(fc.oneof(value, mutated(document)), (each) =>
      assert.ok(!JSON.stringify(movingTo(each) ?? "").includes(literals.TOKEN)),
    ));
});

describe("names and paths", () => {
  const part = fc.stringMatching(/^[\w./-]{1,8}$/);
  const type = fc.tuple(part, part, part).map((parts) => parts.join(":"));

  test("a URN with any name is taken apart", () => {
    holds(
      part,
      part,
      fc.array(type, { maxLength: 3 }),
      type,
      fc.array(word, { maxLength: 3 }).map((words) => words.join("")),
      (stack, project, parentTypes, own, name) => {
        const urn = `urn:pulumi:${stack}::${project}::${[...parentTypes, own].join("$")}::${name}`;
        assert.deepEqual(
          [parseUrn(urn), nameOf(urn), splitReference(`${urn}::id`)],
          [{ stack, project, parentTypes, type: own, name }, name, { urn, id: "id" }],
        );
      },
    );
  });

  test("any text is a URN with those very parts, or none", () => {
    holds(damaged(CLAIM.urn), (text) => {
      const urn = parseUrn(text);
      assert.equal(
        urn
          ? `urn:pulumi:${urn.stack}::${urn.project}::${[...urn.parentTypes, urn.type].join("$")}::${urn.name}`
          : nameOf(text),
        text,
      );
    });
  });

  test("a property path with any keys is read back", () => {
    holds(fc.array(fc.oneof(anyText, fc.nat()), { minLength: 1 }), (path) => {
      assert.deepEqual(
        parsePath(
          path
            .map((each) => (typeof each === "number" ? `[${each}]` : `["${each.replace(/["\\]/g, "\\$&")}"]`))
            .join(""),
        ),
        path,
      );
    });
  });

  test("a pattern matches as a regular expression would", () => {
    const text = fc.string({ unit: fc.constantFrom(..."ab*"), maxLength: 7 });
    holds(text, text, (pattern, subject) =>
      assert.equal(matchesGlob(pattern, subject), new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(subject)),
    );
  });
});

describe("settings and waivers", () => {
  const CONFIG = {
    "pack-settings": {
      guardTypes: ["Secret"],
      unguardTypes: ["Job"],
      ignoreNamespaces: ["dev"],
      may: "block",
      downgrades: { aws: "^6" },
      allowLocalOverrides: true,
      waivers: [
        { stack: "dev", urn: "*", reason: "why", expires: "2027-01-01" },
        { package: "kubernetes", from: "4.25.0", to: "4.20.0", reason: "why", expires: "2027-01-01" },
      ],
    },
    "provider-version-in-range": { enforcementLevel: "advisory", ranges: { kubernetes: "^4" } },
    "no-withdrawn-provider": { withdrawn: [{ package: "kubernetes", version: "4.18.0", use: "4.18.1" }] },
    "require-protect": { types: ["Namespace"] },
    "no-guarded-removal": { maxStatelessRemovals: 1 },
  };
  const option = fc.constantFrom(
    ...RULES.flatMap((rule) => Object.keys(rule.options ?? {}).map((name) => [rule.name, name])),
  );

  test("with any settings, a downgrade blocks or a notice says why not", () => {
    holds(
      fc.oneof(
        mutated(CONFIG),
        fc.tuple(option, value).map(([[policy, name], content]) => ({ [policy]: { [name]: content } })),
      ),
      (config) => {
        const verdict = judged(DOWNGRADE, { config });
        assert.ok(!verdict || verdict.blocked || verdict.notices.length);
      },
    );
  });

  const { key: KEY } = judged(DOWNGRADE).findings[0].waiver;
  const waived = (text) => !judged({ ...DOWNGRADE, config: { [`holdfast:${KEY}`]: text } }).blocked;

  test("a damaged waiver counts only with a day that has not passed and a reason", () => {
    holds(fc.oneof(damaged("v1 2027-01-08 moving"), damaged("2026-12-24 moving"), value), (text) => {
      const day = typeof text === "string" && /^\s*(?:v0*1\s+)?(\d{4}-\d\d-\d\d)\s.*[\p{L}\p{N}]/su.exec(text)?.[1];
      assert.ok(!waived(text) || day >= "2026-12-25");
    });
  });

  test("any real day and reason are read back, from the stack and from the environment", () => {
    const day = fc
      .date({ min: new Date(0), max: new Date("9999-01-01"), noInvalidDate: true })
      .map((date) => date.toISOString().slice(0, 10));
    holds(day, fc.stringMatching(/^[a-z][a-z ,;='"]{0,20}[a-z]$/), (expires, reason) => {
      const read = readLocalWaivers(
        { "holdfast:allow-b": `${expires} ${reason}` },
        { HOLDFAST_ALLOW: `allow-a=${expires} ${reason}` },
      );
      assert.deepEqual(
        read.map((each) => [each.key, each.expires, each.reason]),
        [
          ["allow-a", expires, reason],
          ["allow-b", expires, reason],
        ],
      );
    });
  });

  test("a damaged HOLDFAST_ALLOW lets through only what it names", () => {
    holds(damaged(`allow-other=2027-01-08 a; ${KEY}=2027-01-08 b`), (text) =>
      assert.ok(judged(DOWNGRADE, { env: { HOLDFAST_ALLOW: text } }).blocked || text.includes(KEY)),
    );
  });
});
