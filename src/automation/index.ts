export { GuardedUpError, PolicyBlockedError, type FailureReason } from "./errors";
export type { Finding, Step } from "./event-log";
export { guardedUp } from "./guarded-up";
export type { GuardedUpOptions } from "./options";
