import type { ResourceValidationArgs, StackValidationArgs } from "@pulumi/policy";
import { RULES } from "../../policies";
import { deployedStateReadable } from "../../policies/deployed-state-readable";
import { previewBeforeUpdate } from "../../policies/preview-before-update";
import type { Step } from "../forecast/changes";
import { Judge } from "../judge/judge";
import type { Rule } from "../judge/rule";
import { NO_HOST } from "../kubernetes/clusters";
import { once } from "../model/collections";
import { CannotJudge, describeError } from "../model/errors";
import { ROOT_TYPE } from "../model/urn";
import { isPreview, stackConfigFrom, stackFrom } from "../pulumi/environment";
import { localHost } from "../pulumi/host";
import { Workplace } from "../pulumi/workplace";
import type { Finding } from "../report/finding";
import { Arguments, settled } from "./arguments";
import type { HeadStart } from "./head-start";
import { Outbox } from "./outbox";
import { gateUpdate, recordPreview } from "./preview-gate";
import { Receipts } from "./receipts";

const STACK = "";

/** A resource's forecast, and how many of the policies have judged it. */
interface Visit {
  readonly step: Step | { error: unknown } | undefined;
  judged: number;
}

/** One preview or update, as CrossGuard's callbacks show it. The engine starts a new process for each. */
export class Session {
  readonly judge: Judge;
  /** An export that is already under way. Only a pack that sets no configuration in its code may begin one. */
  headStart: HeadStart | undefined;
  readonly #arguments = new Arguments();
  /** The enabled policies, in the order in which they were first called. */
  readonly #rules: Rule[] = [];
  readonly #started = new Set<Rule>();
  readonly #visits = new Map<string, Visit>();
  readonly #outbox = new Outbox();
  #finished: Promise<void> | undefined;
  #workplace: Workplace | undefined;
  #clean = true;

  constructor(private readonly env: NodeJS.ProcessEnv) {
    const [stack, preview] = [stackFrom(env), isPreview(env)];
    const circumstances = {
      stack,
      preview,
      env,
      now: new Date(),
      stackConfig: stackConfigFrom(env),
      unselectedStack: () => this.#workplace?.unselectedStack(),
    };
    this.judge = new Judge(
      circumstances,
      RULES.map(({ name }) => name),
      (text) => process.stderr.write(`Holdfast: ${text}\n`),
    );
    // A preview that fails must not leave an earlier one standing.
    if (stack && preview) new Receipts(stack, env).take();
  }

  /** The first callback for a resource judges it for every policy met so far. */
  async onResource(rule: Rule, args: ResourceValidationArgs): Promise<Finding[]> {
    const ready = this.#enrol(rule, args);
    // A preview's program and providers start while the state is being read. An update must wait: its root is the last safe place to stop.
    if (args.type === ROOT_TYPE && this.judge.preview) return [];
    await ready;
    const visit = this.#visits.get(args.urn) ?? {
      step: args.type === ROOT_TYPE ? undefined : this.#observe(args),
      judged: 0,
    };
    this.#visits.set(args.urn, visit);
    for (const each of this.#rules.slice(visit.judged)) {
      visit.judged++;
      if (!this.#started.has(each)) this.#post(each, args.urn, await this.#start(each));
      if (visit.step)
        this.#post(
          each,
          args.urn,
          "error" in visit.step ? this.#fault(each, visit.step.error) : this.judge.onResource(each, visit.step),
        );
    }
    return this.#outbox.take(rule, args.urn);
  }

  async onStack(rule: Rule, args: StackValidationArgs): Promise<Finding[]> {
    await this.#enrol(rule, args);
    await (this.#finished ??= this.#finish(args));
    return [...(await this.#start(rule)), ...this.#outbox.take(rule, STACK)];
  }

  /** Whether this policy's callback can be left out, because the first policy's has done its work and found nothing. */
  isIdle(rule: Rule): boolean {
    return (
      this.judge.stack !== undefined &&
      this.judge.isEnabled(rule.name) &&
      rule !== this.#rules[0] &&
      !this.#outbox.holdsFor(rule)
    );
  }

  #enrol(rule: Rule, args: { getConfig<Options extends object>(): Options }): Promise<void> {
    if (!this.judge.isEnabled(rule.name)) {
      this.judge.configure(rule, { level: rule.level, options: args.getConfig<Record<string, unknown>>() });
      this.#rules.push(rule);
    }
    return this.#ready();
  }

  readonly #ready = once(async (): Promise<void> => {
    const { judge, env } = this;
    if (!judge.stack || judge.ignoresStack) return judge.begin({ deployed: undefined, host: NO_HOST });
    try {
      const workplace = (this.#workplace =
        this.headStart?.workplace ?? new Workplace(judge.stack, judge.settings, env));
      const deployed = await (this.headStart?.state ?? workplace.readState());
      judge.begin({
        deployed,
        host: localHost(workplace.programFolder, env),
        forces: workplace.commandLine?.forces(),
        refreshes: workplace.refreshes,
      });
    } catch (error) {
      judge.begin({
        deployed: error instanceof CannotJudge ? error : new CannotJudge(describeError(error)),
        host: NO_HOST,
      });
    }
  });

  async #start(rule: Rule): Promise<Finding[]> {
    const { judge } = this;
    if (this.#started.has(rule)) return [];
    this.#started.add(rule);
    if (judge.unreadable && rule.compares && !judge.isEnabled(deployedStateReadable.name)) {
      judge.notice(
        `${deployedStateReadable.name} is disabled, and the deployed state cannot be read, so no change is checked: ${judge.unreadable.message}.`,
      );
    }
    const gated = rule === previewBeforeUpdate && !judge.preview ? this.#gatedWorkplace() : undefined;
    if (gated) judge.unpreviewed = await gateUpdate(judge, gated);
    return judge.atStart(rule);
  }

  #gatedWorkplace(): Workplace | undefined {
    const applies = this.#workplace?.operation === "update" && !this.judge.unreadable;
    return applies && this.judge.optionsOf(previewBeforeUpdate).mode ? this.#workplace : undefined;
  }

  #observe(args: ResourceValidationArgs): Visit["step"] {
    try {
      return this.judge.forecast.observe(this.#arguments.proposed(args));
    } catch (error) {
      return { error };
    }
  }

  /** All policies are judged at the first stack callback, so that unused waivers and the preview's outcome are known. */
  async #finish({ resources }: StackValidationArgs): Promise<void> {
    const { judge } = this;
    const rules = RULES.filter((rule) => judge.isEnabled(rule.name));
    for (const rule of rules) this.#post(rule, STACK, await this.#start(rule));
    try {
      const ending = judge.forecast.finish(settled(resources));
      for (const rule of rules) this.#post(rule, STACK, judge.atEnd(rule, ending));
      judge.close();
    } catch (error) {
      for (const rule of rules) this.#post(rule, STACK, this.#fault(rule, error));
    }
    const gated = judge.preview ? this.#gatedWorkplace() : undefined;
    if (gated) recordPreview(judge, gated, this.#clean);
  }

  /** A fault in the forecast is everyone's, and is reported once where that can be done. */
  #fault(rule: Rule, error: unknown): Finding[] {
    const reports = this.judge.isEnabled(deployedStateReadable.name) ? rule === deployedStateReadable : rule.compares;
    return reports && !this.judge.ignoresStack ? this.judge.fault(rule, error) : [];
  }

  #post(rule: Rule, subject: string, findings: readonly Finding[]): void {
    if (findings.some(({ level }) => level === "mandatory")) {
      this.#clean = false;
      if (this.#workplace?.operation === "refresh")
        this.judge.notice(`${rule.name} objects, but a refresh shows no findings. Run \`pulumi preview\` to see why.`);
    }
    this.#outbox.put(rule, subject, findings);
  }
}
