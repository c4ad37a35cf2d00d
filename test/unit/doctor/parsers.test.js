const assert = require("node:assert/strict");
const { describe, test } = require("node:test");
const fc = require("fast-check");
const semver = require("semver");
const { Malformed } = require("../../../dist/src/doctor/formats/data");
const { parseGoFile } = require("../../../dist/src/doctor/formats/go-mod");
const {
  parseBuildScript,
  parseCatalog,
  parseGradleLock,
  parseSettings,
} = require("../../../dist/src/doctor/formats/gradle");
const { parseNpmLock, parsePnpmLock, parseYarnLock } = require("../../../dist/src/doctor/formats/node-locks");
const { parseAssets, parseNugetLock } = require("../../../dist/src/doctor/formats/nuget");
const { parsePyproject, parsePythonLock, parseRequirements } = require("../../../dist/src/doctor/formats/python-files");
const { parseXml, select, valueOf } = require("../../../dist/src/doctor/formats/xml");
const {
  admits,
  exactSpec,
  intervalSpec,
  isBelow,
  lowestOf,
  npmSpec,
  pythonSpec,
} = require("../../../dist/src/doctor/versions");
const { holds } = require("../support/property");

const SECRET = "hunter2";
const URL = `https://ci:${SECRET}@packages.example.com/a.tgz`;
const each = (packages, line) => packages.map(line).join("");
const table = (packages, entry) => Object.fromEntries(packages.map(entry));
const inNode = (parse) => (text, name) => parse(text)("", `@pulumi/${name}`, "^1.0.0");
const inList =
  (parse, prefix = "") =>
  (text, name) =>
    parse(text).find((entry) => entry.name === prefix + name)?.version;

/** For each format: how to write a list of packages in it, and how to read one's version back. */
const FORMATS = {
  "package-lock.json": [
    (all) =>
      JSON.stringify(
        {
          packages: {
            "": {},
            ...table(all, ([name, version]) => [`node_modules/@pulumi/${name}`, { version, resolved: URL }]),
          },
        },
        null,
        2,
      ),
    inNode(parseNpmLock),
  ],
  "a classic yarn.lock": [
    (all) =>
      each(
        all,
        ([name, version]) =>
          `"@pulumi/${name}@*", "@pulumi/${name}@^1.0.0":\n  version "${version}"\n  resolved "${URL}"\n\n`,
      ),
    inNode(parseYarnLock),
  ],
  "berry's yarn.lock": [
    (all) =>
      `__metadata:\n  version: 8\n${each(all, ([name, version]) => `"@pulumi/${name}@npm:^1.0.0":\n  version: ${version}\n  resolution: "${URL}"\n`)}`,
    inNode(parseYarnLock),
  ],
  "pnpm-lock.yaml": [
    (all) =>
      `lockfileVersion: '9.0'\nimporters:\n  .:\n    dependencies:\n${each(all, ([name, version]) => `      '@pulumi/${name}':\n        version: ${version}(a@1.0.0)\n`)}`,
    inNode(parsePnpmLock),
  ],
  "uv.lock and poetry.lock": [
    (all) =>
      `version = 1\n${each(all, ([name, version]) => `[[package]]\nname = "${name}"\nversion = "${version}"\nsource = { registry = "${URL}" }\n`)}`,
    inList(parsePythonLock),
  ],
  "requirements.txt": [
    (all) => `-i ${URL}\n${each(all, ([name, version]) => `${name}==${version} \\\n  --hash=sha256:00 # via x\n`)}`,
    inList((text) => parseRequirements(text).requirements),
  ],
  "pyproject.toml": [
    (all) => `[project]\ndependencies = [${all.map(([name, version]) => `"${name} (==${version})"`)}]\n`,
    inList(parsePyproject),
  ],
  "go.mod": [
    (all) =>
      `module shop\nrequire (\n${each(all, ([name, version]) => `\t${name} v${version} // indirect\n`)})\nreplace a => ../b\n`,
    (text, name) =>
      parseGoFile(text)
        .requires.find(({ module }) => module === name)
        ?.version.slice(1),
  ],
  "packages.lock.json": [
    (all) => JSON.stringify({ dependencies: { "net8.0": table(all, ([name, resolved]) => [name, { resolved }]) } }),
    inList(parseNugetLock),
  ],
  "project.assets.json": [
    (all) => JSON.stringify({ libraries: table(all, ([name, version]) => [`${name}/${version}`, {}]), sources: [URL] }),
    inList(parseAssets),
  ],
  "a project in XML": [
    (all) =>
      `<?xml version="1.0"?>\n<Project><!-- ${URL} -->${each(all, ([name, version]) => `<Item Include='${name}'><Version><![CDATA[${version}]]></Version></Item>\n`)}</Project>`,
    (text, name) =>
      valueOf(
        select(parseXml(text), "Item").find((item) => valueOf(item, "Include") === name),
        "Version",
      ),
  ],
  "gradle.lockfile": [
    (all) =>
      `# generated\n${each(all, ([name, version]) => `com.pulumi:${name}:${version}=runtimeClasspath\n`)}empty=\n`,
    inList(parseGradleLock, "com.pulumi:"),
  ],
  "libs.versions.toml": [
    (all) =>
      `[libraries]\n${each(all, ([name, version]) => `${name} = { module = "com.pulumi:${name}", version = "${version}" }\n`)}`,
    inList(parseCatalog, "com.pulumi:"),
  ],
  "settings.gradle": [
    (all) =>
      each(all, ([name, version]) => `include(":${name}")\nproject(':${name}').projectDir = file('${version}')\n`),
    (text, name) => parseSettings(text).find((project) => project.name === `:${name}`)?.folder,
  ],
  "build.gradle": [
    (all) =>
      `maven { url "${URL}" } /* a */\n${each(all, ([name, version]) => `implementation("com.pulumi:${name}:${version}") // b\n`)}`,
    inList((text) => parseBuildScript(text).artifacts, "com.pulumi:"),
  ],
};

const release = fc.tuple(fc.nat(30), fc.nat(300), fc.nat(30)).map((parts) => parts.join("."));
const version = fc.tuple(release, fc.constantFrom("", "", "-alpha.1", "-rc.12")).map((parts) => parts.join(""));
const name = fc.oneof(
  fc.stringMatching(/^[a-z][a-z0-9]{0,6}(-[a-z0-9]{1,5})?$/),
  fc.constantFrom("constructor", "version", "require", "null"),
);
const packages = fc.uniqueArray(fc.tuple(name, version), { minLength: 1, maxLength: 5, selector: ([first]) => first });
const scrap = fc.oneof(
  fc.string({ maxLength: 4, unit: "binary" }),
  fc.constantFrom(..."\n\\\"'()[]{}<>=:,#*&@ ", "=>", "null", "__proto__", "&a ", "*a", "9".repeat(20), URL),
);
const edits = fc.array(fc.tuple(fc.nat(2000), fc.nat(12), scrap), { minLength: 1, maxLength: 4 });
const damaged = (text, changes) =>
  changes.reduce((result, [place, cut, added]) => {
    const start = place % (result.length + 1);
    return result.slice(0, start) + added + result.slice(start + cut);
  }, text);

for (const [format, [write, read]] of Object.entries(FORMATS)) {
  describe(format, () => {
    test("any packages are written and read back", () => {
      holds(packages, (all) =>
        assert.deepEqual(
          all.map(([each]) => [each, read(write(all), each)]),
          all,
        ),
      );
    });

    test("a damaged file is read, or refused without quoting it", () => {
      holds(packages, edits, (all, changes) => {
        try {
          assert.ok(!exactSpec(read(damaged(write(all), changes), all[0][0]) ?? "").text.includes(`:${SECRET}`));
        } catch (error) {
          if (!(error instanceof Malformed)) throw error;
          assert.ok(!error.message.includes(SECRET));
        }
      });
    });

    // A parser that goes back over its input would not finish these.
    test("a line repeats one thing 300,000 times", () => {
      for (const piece of [" ", "a", "a ", '"', "<", "<a ", "/*", "[", "1.", "\\\n", "a=", "group:", "- "]) {
        for (const text of [piece.repeat(300_000) + "!", write([["a", `1${piece.repeat(300_000)}!`]])]) {
          try {
            assert.ok(exactSpec(read(text, "a") ?? "").text.length <= 100);
          } catch (error) {
            if (!(error instanceof Malformed)) throw error;
          }
        }
      }
    });
  });
}

describe("versions", () => {
  for (const [parse, text, allowed, refused] of [
    [pythonSpec, "~=4.5", "4.25.0", "5.0.0"],
    [pythonSpec, "~= 4.5.1", "4.5.9", "4.6.0"],
    [pythonSpec, "==4.5", "4.5.0", "4.5.1"],
    [pythonSpec, "==4.*", "4.25.0", "3.30.2"],
    [pythonSpec, ">4.5,!=4.6.0", "4.5.1", "4.5.0"],
    [pythonSpec, "==4.0.0a1", "4.0.0-alpha.1", "4.0.0"],
    [pythonSpec, "^3.1 || ~4", "4.25.0", "5.0.0"],
    [intervalSpec, "[4.5.1]", "4.5.1", "4.5.2"],
    [intervalSpec, "(4.5,5]", "5.0.0", "4.5.0"],
    [intervalSpec, "[4.0,5.0[", "4.25.0", "5.0.0"],
    [intervalSpec, "4.5.+", "4.5.1", "4.6.0"],
    [intervalSpec, "4.5.1.0", "4.5.1", "4.5.0"],
    [intervalSpec, "4.5.1!!", "4.5.1", "4.6.0"],
  ]) {
    test(`${text} allows ${allowed} and not ${refused}`, () =>
      assert.deepEqual([admits(parse(text), allowed), admits(parse(text), refused)], [true, false]));
  }

  const word = fc.oneof(
    version,
    fc.constantFrom(..."<>=~^!*+,|[]() .-vx014", "==", "~=", ">=", "||", "a1", ".*", "9".repeat(17)),
  );
  const text = fc.array(word, { maxLength: 7 }).map((words) => words.join(""));

  test("any text is compared with any version", () => {
    holds(fc.constantFrom(npmSpec, pythonSpec, intervalSpec, exactSpec), text, version, (parse, written, other) => {
      const spec = parse(written);
      assert.ok(!(isBelow(spec, other) && admits(spec, other)));
      const lowest = lowestOf(spec);
      assert.ok(lowest === undefined || semver.valid(lowest));
    });
  });
});
