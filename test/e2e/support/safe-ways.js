const { SAFE_WAYS } = require("../../../dist/src/report/safe-ways");
const { noteWhenRun } = require("../../rig/followed-ways");

/**
 * The pattern of a safe way's text. A test that uses this asserts that a finding gives that way, and then follows it.
 * A whole run of the end-to-end tests fails for a way whose pattern no passing file has matched against anything.
 */
function follows(name) {
  const parts = SAFE_WAYS[name]("\0", "\0", "\0").split("\0");
  const source = parts.map((part) => part.replace(/[^\w\s]/g, "\\$&")).join("(.+?)");
  return noteWhenRun(name, new RegExp(parts.at(-1) ? source : `${source}$`, "m"));
}

/** A finding's text, with that of the findings to which it leaves the advice that they share. */
function withSharedAdvice(message, all) {
  return /advice is the same as for /.test(message) ? [message, ...all].join("\n") : message;
}

module.exports = { follows, withSharedAdvice };
