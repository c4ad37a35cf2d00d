// Control characters, line and paragraph separators, and the marks that reorder or hide text.
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Cs}]/gu;
const LONGEST_NAME = 300;

/** Makes users' text inert in a terminal and in the engine's display, which obeys `<{%…%}>`. */
export function plain(text: string): string {
  return text.replace(INVISIBLE, escaped).replaceAll("<{%", "<{\\u0025");
}

/** A character as JSON spells it. */
function escaped(character: string): string {
  return character
    .split("")
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .join("");
}

/** A name of the user's, at a readable length. */
export function shortened(name: string): string {
  return name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME)}...` : name;
}

export function quoted(name: string): string {
  return `"${shortened(name)}"`;
}

/** One word for a POSIX shell, in quotes unless the shell would read nothing into it. */
export function shellWord(word: string): string {
  return /^[\w@%+:,./-][\w@%+:,./=-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Makes text inert in Markdown. A zero-width space keeps GitHub from linking mentions and issue numbers. */
export function markdownText(text: string): string {
  return plain(text).replace(
    /[\\`*_{}[\]()<>#+!|~&$@:.-]/g,
    (mark) => `\\${mark}${"@#".includes(mark) ? "&#8203;" : ""}`,
  );
}

/** A fenced block that its lines cannot close. */
export function markdownBlock(lines: readonly string[], language = "text"): string {
  const body = lines.map(plain).join("\n");
  const longestRun = (body.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `${fence}${language}\n${body}\n${fence}`;
}

/** JSON leaves some control characters as they are. Escaped, they read the same to a parser and are inert in a terminal. */
export function json(value: unknown): string {
  return `${JSON.stringify(value, undefined, 2).replace(/[\u007f-\u009f\p{Cf}\p{Zl}\p{Zp}]|<(?=\{%)/gu, escaped)}\n`;
}
