export type { Finding, Step } from "../pulumi/event-log";
export { GuardedUpError, PolicyBlockedError, type FailureReason } from "./errors";
export { guardedDestroy } from "./guarded-destroy";
export { guardedUp } from "./guarded-up";
export type { GuardedDestroyOptions, GuardedUpOptions } from "./options";
