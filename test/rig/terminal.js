const { spawn } = require("node:child_process");
const { stripVTControlCharacters } = require("node:util");
const { verdictOf } = require("./outcome");

const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** Runs the CLI on a terminal, with no passphrase in its environment, and types the lab's at the prompt. Needs util-linux's `script`. */
function typingPassphrase({ workDir, envVars }, args) {
  const { PULUMI_CONFIG_PASSPHRASE: passphrase, ...env } = { ...process.env, ...envVars };
  const command = `stty cols 500 rows 200; ${["pulumi", "--color=never", ...args].map(quote).join(" ")}`;
  const child = spawn("script", ["--quiet", "--return", "--command", command, "/dev/null"], {
    cwd: workDir,
    env: { ...env, TERM: "xterm", SHELL: "/bin/sh", PULUMI_DISABLE_CI_DETECTION: "true" },
    timeout: 5 * 60_000,
  });
  let [text, prompted] = ["", false];
  child.stdout.setEncoding("utf8").on("data", (chunk) => {
    text += chunk;
    if (prompted || !text.includes("Enter your passphrase")) return;
    prompted = true;
    child.stdin.write(`${passphrase}\r`);
  });
  return new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (code) => {
      const output = stripVTControlCharacters(text).replaceAll("\r", "");
      resolve({ code, output, prompted, verdict: verdictOf(code === 0, output) });
    });
  });
}

module.exports = { typingPassphrase };
