import path from "node:path";
import picomatch from "picomatch";

/** Whether a workspace's list of folders takes in `folder`. A pattern that starts with `!` leaves folders out. */
export function isMember(root: string, folder: string, patterns: readonly unknown[]): boolean {
  const member = path.relative(root, folder).replaceAll(path.sep, "/");
  const globs = patterns.filter((pattern) => typeof pattern === "string");
  const matches = (glob: string): boolean =>
    member !== "" && picomatch.isMatch(member, path.posix.join(glob, ".").replace(/\/$/, ""));
  return (
    globs.some((glob) => !glob.startsWith("!") && matches(glob)) &&
    !globs.some((glob) => glob.startsWith("!") && matches(glob.slice(1)))
  );
}
