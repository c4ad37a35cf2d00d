const assert = require("node:assert/strict");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { test } = require("node:test");
const { installFix } = require("../../../dist/src/doctor/install-fix");

test("a pnpm project is downgraded, and the pack runs in another folder", async (t) => {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "holdfast-install-")));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  const files = {
    "Pulumi.yaml": "name: shop\nruntime: nodejs\n",
    "package.json": JSON.stringify({ dependencies: { "@pulumi/kubernetes": "4.18.0" } }),
    "pnpm-lock.yaml": "lockfileVersion: '9.0'\nimporters: { '.': {} }\n",
  };
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text);
  const before = process.cwd();
  const lines = await installFix(folder, { package: "kubernetes", version: "4.25.0" }, {});
  assert.match(lines.join("\n"), /^pnpm add .*@pulumi\/kubernetes@4\.25\.0'?$/);
  assert.equal(await installFix(folder, { package: "aws", version: "7.0.0" }, {}), undefined);
  assert.equal(process.cwd(), before);
});
