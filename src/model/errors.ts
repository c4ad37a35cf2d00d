/** Holdfast cannot tell. The message is safe to print: it holds no value from a state, a kubeconfig or a secret. */
export class CannotJudge extends Error {
  override readonly name = "CannotJudge";

  constructor(
    message: string,
    /** What the user can do about it. */
    readonly remedy?: string,
  ) {
    super(message);
  }
}

/** Describes any thrown value without its message, unless that is known to be safe: a parser's error can quote a secret. */
export function describeError(error: unknown): string {
  if (error instanceof CannotJudge) return error.message;
  if (!(error instanceof Error)) return "an unexpected error in Holdfast";
  const frames = (error.stack ?? "").replace(error.message, "");
  const place = /^ +at .*[\\/]([\w-]+\.js:\d+):\d+\)?$/m.exec(frames)?.[1];
  return `an unexpected ${error.name} in Holdfast${place ? ` (${place})` : ""}`;
}
