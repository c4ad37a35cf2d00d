const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const path = require("node:path");
const { test } = require("node:test");
const { findParent, psReader } = require("../../../dist/src/os/find-parent");
const { askSystem, psRows } = require("../../../dist/src/os/process-table");
const { isEngine } = require("../../../dist/src/pulumi/find-engine");
const { POSIX_ONLY, folder } = require("../support/documents");

test("this system tells a parent's folder and arguments", POSIX_ONLY, () => {
  const cwd = folder({
    "parent.js":
      'require("node:child_process").execFileSync(process.execPath, [require.resolve("./child.js")], { cwd: "/", stdio: "inherit" });',
    "child.js": `console.log(JSON.stringify(require(${JSON.stringify(require.resolve("../../../dist/src/os/find-parent"))}).findParent(() => true)));`,
  });
  const found = JSON.parse(
    execFileSync(process.execPath, ["parent.js", "up", "--stack=prod"], { cwd, encoding: "utf8" }),
  );
  assert.deepEqual([path.resolve(found.cwd), [found.args].flat().join(" ").trim()], [cwd, "parent.js up --stack=prod"]);
});

const STARTED = "Fri Jan  8 09:00:00 2027";

function onMac(lsof) {
  const processes = {
    [process.ppid]: { parent: 7, comm: "/opt/bin/pulumi-language-nodejs" },
    7: { parent: 1, comm: "/Users/a b/bin/pulumi", args: "/Users/a b/bin/pulumi up -s prod" },
  };
  const ps = (args) => {
    const pid = args.at(-1);
    const columns = args.at(-3);
    if (columns.startsWith("pid=")) return `  ${pid}   ${processes[pid].parent}   7 S+   ${STARTED}  \n`;
    return `${processes[pid][columns.slice(0, -1)]}\n`;
  };
  return findParent(
    isEngine,
    psReader((tool, args) => (tool === "ps" ? ps(args) : lsof())),
  );
}

test("macOS: past a language host, in a folder with a space and an accent", () => {
  assert.deepEqual(
    onMac(() => "p7\nfcwd\nn/Users/a b/caf\\xc3\\xa9\n"),
    { pid: 7, started: STARTED, executable: "/Users/a b/bin/pulumi", args: " up -s prod", cwd: "/Users/a b/café" },
  );
});

test("macOS: lsof fails, and the arguments are still known", () => {
  const { args, cwd } = onMac(() => assert.fail("no lsof"));
  assert.deepEqual([args, cwd], [" up -s prod", undefined]);
});

test("a real `ps` lists this process under its parent", POSIX_ONLY, (t) => {
  try {
    askSystem("ps", ["-p", `${process.pid}`]);
  } catch {
    return t.skip("there is no `ps`");
  }
  for (const rows of [psRows(), psRows(process.pid)])
    assert.equal(rows.find(({ pid }) => pid === process.pid).parent, process.ppid);
});

test("no process, parents in a loop, or no answer", () => {
  for (const row of [() => undefined, () => ({ parent: process.ppid }), () => assert.fail("denied")])
    assert.equal(findParent(isEngine, { row, executable: () => "sh" }), undefined);
});
