// Runs the CLI on a terminal. Needs util-linux's `script`.
const { spawn } = require("node:child_process");
const { stripVTControlCharacters } = require("node:util");
const { verdictOf } = require("./outcome");

const PULUMI = ["pulumi", "--color=never"];
const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** Each time that the `prompt` shows, it types what the next of the `answers` returns. */
function onTerminal(cwd, env, words, prompt, ...answers) {
  const command = `stty cols 500 rows 200; ${words.map(quote).join(" ")}`;
  const child = spawn("script", ["--quiet", "--return", "--command", command, "/dev/null"], {
    cwd,
    // Of an xterm, the CLI asks the background colour, and waits five seconds for the answer.
    env: { ...env, TERM: "screen", SHELL: "/bin/sh", PULUMI_DISABLE_CI_DETECTION: "true" },
    timeout: 5 * 60_000,
  });
  let text = "";
  let answered = 0;
  child.stdout.setEncoding("utf8").on("data", (chunk) => {
    text += chunk;
    if (answered < answers.length && text.split(prompt).length > answered + 1) child.stdin.write(answers[answered++]());
  });
  return new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (code) => {
      const output = stripVTControlCharacters(text).replaceAll("\r", "");
      resolve({ code, output, prompted: answered > 0, verdict: verdictOf(code === 0, output) });
    });
  });
}

/** The passphrase is not in the environment, and the lab's is typed at the prompt. */
function typingPassphrase({ workDir, envVars }, args, { wrongFirst = false, hidesErrors = false } = {}) {
  const { PULUMI_CONFIG_PASSPHRASE: passphrase, ...env } = { ...process.env, ...envVars };
  const typed = wrongFirst ? ["not this one", passphrase] : [passphrase];
  return onTerminal(
    workDir,
    env,
    [...(hidesErrors ? ["sh", "-c", 'exec "$@" 2>/dev/null', "sh"] : []), ...PULUMI, ...args],
    "Enter your passphrase",
    ...typed.map((each) => () => `${each}\r`),
  );
}

/** Calls `meanwhile` when the command asks whether to go on, and then says yes. */
function confirming({ workDir, envVars }, args, meanwhile) {
  return onTerminal(
    workDir,
    { ...process.env, ...envVars },
    [...PULUMI, ...args],
    "Do you want to perform this update?",
    () => {
      meanwhile();
      return "yes\r";
    },
  );
}

module.exports = { confirming, onTerminal, typingPassphrase };
