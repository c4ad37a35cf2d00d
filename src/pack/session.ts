import type { ResourceValidationArgs, StackValidationArgs } from "@pulumi/policy";
import { noWrongCluster, previewBeforeUpdate } from "../../policies";
import { installSource } from "../doctor/install-source";
import { engineSource } from "../evidence/engine";
import type { Rule } from "../judge/rule";
import { Rulebook, SETTINGS_POLICY } from "../judge/rulebook";
import type { Asking } from "../model/asking";
import { once } from "../model/collections";
import type { StackName } from "../model/stack-name";
import { ROOT_TYPE } from "../model/urn";
import { endWithEngine } from "../pulumi/end-with-engine";
import type { Sent } from "../pulumi/engine-requests";
import { isNested, isPreview, stackFrom } from "../pulumi/environment";
import { findEngine } from "../pulumi/find-engine";
import { Arguments, settled, withSecrets } from "../pulumi/policy-arguments";
import { SECRETS_VARIABLE, sendSecretInputs } from "../pulumi/secret-inputs";
import type { Finding } from "../report/finding";
import { Notices } from "../report/notices";
import { liveAsker, type LiveAsker } from "../run/live-run";
import type { Operation } from "../run/operation";
import { Preview } from "../run/preview";
import { ProgramDestroy } from "../run/program-destroy";
import { Queue } from "../run/queue";
import { RULES } from "../run/rules";
import { Run } from "../run/run";
import { Update } from "../run/update";
import { underExceptions } from "./exceptions";
import { headStartWith, type HeadStart } from "./head-start";
import { localConfig, localConfigErrors } from "./local-config";
import { readStart, refreshesUnseen, type Setting } from "./read-start";

type Configurable = Pick<ResourceValidationArgs, "getConfig">;

interface Started extends Setting, LiveAsker {
  readonly run: Run;
  readonly operation: Operation;
}

/** Turns CrossGuard's callbacks into one run. The engine starts a new process for each preview and update. */
export class Session {
  readonly stack: StackName | undefined;
  headStart: HeadStart | undefined;
  readonly #rulebook = new Rulebook(RULES.map(({ name }) => name));
  readonly #notices = new Notices((text) => process.stderr.write(`Holdfast: ${text}\n`));
  readonly #arguments = new Arguments();
  readonly #queue = new Queue();
  /** The work for each resource. The first callback does it for every policy. */
  readonly #work = new Map<string, Promise<void>>();
  readonly #isNested: boolean;
  /** Set in the preview that `holdfast check` or `waive` runs to learn the secret inputs. */
  readonly #secretsTo: string | undefined;
  #last = Promise.resolve();
  #mayAskEngine = true;
  #isSummarised = false;
  #run: Run | undefined;
  #ended: Promise<void> | undefined;

  constructor(private readonly env: NodeJS.ProcessEnv) {
    this.stack = stackFrom(env);
    this.#isNested = isNested(env);
    this.#secretsTo = this.#isNested ? env[SECRETS_VARIABLE] : undefined;
    if (this.stack) endWithEngine();
  }

  configured(sent: ReadonlyMap<string, Sent>): void {
    for (const rule of RULES) {
      const configured = sent.get(rule.name);
      if (!configured || configured.level === "disabled") continue;
      this.#rulebook.enable(rule, configured, rule.name === SETTINGS_POLICY ? this.#fileErrors() : []);
    }
    const gate = sent.get(previewBeforeUpdate.name);
    this.#mayAskEngine = gate?.level !== "disabled" && gate?.options.mode !== "off";
    const own = sent.get(SETTINGS_POLICY);
    this.headStart ??= headStartWith(() => (own?.level === "disabled" ? {} : own?.options), this.env);
  }

  /** An update saves its refresh before any policy is called. Nothing, if that refresh may run. */
  async refusalOfRefresh(): Promise<string | undefined> {
    const rulebook = this.#rulebook;
    if (!this.stack || isPreview(this.env) || !rulebook.entries.has(noWrongCluster.name)) return undefined;
    if (!refreshesUnseen(this.stack, rulebook.settings(), this.env)) return undefined;
    const { start, invocation } = await readStart(this.stack, rulebook.settings(), undefined, this.env);
    rulebook.exceptions = this.#localExceptions() ?? [];
    const verdict = await (await import("../run/refresh.js")).refreshVerdict(start, invocation, rulebook);
    if (!verdict.blocked) {
      for (const text of verdict.notices) this.#notices.say(text);
      // The refreshed state will no longer show what the advice is about.
      for (const { summary } of verdict.findings) this.#notices.say(summary);
      return undefined;
    }
    const { render } = await import("../report/formats.js");
    const report = render({ ...verdict, stack: "", unseen: [] }, "text", false);
    return `Holdfast has stopped this update before its refresh.\n\n${report}`;
  }

  async onResource(rule: Rule, args: ResourceValidationArgs): Promise<Finding[]> {
    if (this.#isNested) return [];
    this.#enrol(rule, args);
    if (args.type !== ROOT_TYPE) await this.#judgeResource(args);
    // A preview's program and providers start while the state is being read. An update must wait: its root is the last safe place to stop.
    else if (!isPreview(this.env)) await this.#started();
    return this.#queue.take(rule.name, args.urn);
  }

  async onStack(rule: Rule, args: StackValidationArgs): Promise<Finding[]> {
    if (this.#secretsTo) await (this.#ended ??= sendSecretInputs(withSecrets, this.#secretsTo));
    if (this.#isNested) return [];
    this.#enrol(rule, args);
    await (this.#ended ??= this.#end(args));
    return this.#queue.take(rule.name);
  }

  /** Whether this policy's callback can be left out, because the first policy's has done its work and found nothing. */
  isIdle({ name }: Rule): boolean {
    const [first] = this.#rulebook.entries.keys();
    const isKnown = this.stack !== undefined && this.#rulebook.entries.has(name);
    return isKnown && ((this.#isNested && !this.#secretsTo) || (name !== first && !this.#queue.holdsFor(name)));
  }

  /** Where the engine's request was not seen, a policy's options come with its first callback, and its level is assumed. */
  #enrol(rule: Rule, args: Configurable): void {
    if (!this.#rulebook.entries.has(rule.name)) {
      const options = args.getConfig<Record<string, unknown>>();
      const entry = this.#rulebook.enable(rule, { level: rule.level, assumed: true, options });
      this.#run?.catchUp(entry);
    }
    void this.#started();
  }

  #judgeResource(args: ResourceValidationArgs): Promise<void> {
    const work = ({ operation }: Started): Asking<void> | undefined =>
      operation.resource?.(this.#arguments.proposed(args));
    const done = this.#work.get(args.urn) ?? this.#inTurn(work, args.urn);
    this.#work.set(args.urn, done);
    return done;
  }

  async #end({ resources }: StackValidationArgs): Promise<void> {
    const started = await this.#started();
    const { run, shownSecrets } = started;
    const left = new Set(resources.map(({ urn }) => urn));
    // The engine applies the others itself.
    this.#rulebook.exceptions = this.#localExceptions()?.filter(({ urn }) => !left.has(urn)) ?? [];
    await this.#inTurn(function* ({ operation }) {
      const plan = operation.end && (yield* operation.end(settled(resources)));
      shownSecrets?.save(plan?.declared.flatMap((step) => step.shownSecrets ?? []) ?? []);
    });
    run.close();
    this.#summarise(run);
    started.close();
    await this.#applyExceptions(({ urn }) => urn !== "" && !left.has(urn), started);
  }

  /** `isMoved` picks the findings that the engine will take for the root Stack's. */
  async #applyExceptions(isMoved: (finding: Finding) => boolean, { invocation }: Setting): Promise<void> {
    const moved = this.#queue.withdraw(isMoved);
    this.#queue.put(await underExceptions(moved, this.#localExceptions(), invocation, this.#notices));
  }

  /** The run's pieces are in order, so each waits for the last. */
  #inTurn(work: (started: Started) => Asking<void> | undefined, at?: string): Promise<void> {
    this.#last = this.#last.then(async () => {
      const started = await this.#started();
      const asking = started.run.isIgnored ? undefined : work(started);
      if (asking) await started.asker.answer(asking).catch((error: unknown) => started.run.fail(error, at));
    });
    return this.#last;
  }

  readonly #started = once(async (): Promise<Started> => {
    const settings = this.#rulebook.settings();
    const setting = await readStart(this.stack, settings, this.headStart, this.env);
    const { start, invocation } = setting;
    const run = new Run(start, this.#rulebook, this.#notices, (findings, at) => this.#post(findings, at, setting));
    // Without the state every resource looks new, and no answer could change the verdict.
    const asked = run.compares ? invocation : undefined;
    const engine = asked && this.#mayAskEngine && asked.operation !== "refresh" ? engineSource(asked) : {};
    const { asker, close } = liveAsker(settings, asked, { ...engine, ...(asked && installSource(asked)) });
    const operation = start.destroys ? new ProgramDestroy(run) : start.preview ? new Preview(run) : new Update(run);
    this.#run = run;

    // What is found before the first step is reported on the root Stack, where the engine cannot match an exception.
    const isAtRoot = !start.preview || start.destroys !== undefined;
    if (isAtRoot) this.#rulebook.exceptions = this.#localExceptions() ?? [];
    run.open();
    if (!run.isIgnored) await asker.answer(operation.begin()).catch((error: unknown) => run.fail(error));
    if (isAtRoot) await this.#applyExceptions(({ urn }) => urn !== "", setting);
    // An update that is stopped here never reaches its end.
    if (isAtRoot) this.#summarise(run);
    return { ...setting, run, operation, asker, close };
  });

  #summarise({ judge }: Run): void {
    const summary = this.#isSummarised ? undefined : judge.summary();
    if (summary) this.#notices.conclude(summary);
    this.#isSummarised ||= summary !== undefined;
  }

  #fileErrors(): string[] {
    const names = RULES.map(({ name }) => name);
    return localConfigErrors(findEngine(), process.cwd(), this.env, names);
  }

  readonly #localExceptions = once(() => localConfig(findEngine(), process.cwd(), this.env)?.exceptions);

  #post(findings: readonly Finding[], at: string | undefined, { invocation }: Setting): void {
    const blocking = findings.find(({ level }) => level === "mandatory");
    if (blocking && invocation?.operation === "refresh") {
      this.#notices.say(
        `${blocking.policy} blocks, but a refresh shows no findings. Run \`pulumi preview\` to see why.`,
      );
    }
    this.#queue.put(findings, at);
  }
}
