import type { ResourceValidationArgs, StackValidationArgs } from "@pulumi/policy";
import { previewBeforeUpdate } from "../../policies";
import { liveSources } from "../evidence";
import type { Start } from "../forecast/world";
import type { Rule } from "../judge/rule";
import { Rulebook, SETTINGS_POLICY } from "../judge/rulebook";
import { NO_HOST } from "../kubernetes/clusters";
import type { Asking } from "../model/asking";
import { once } from "../model/collections";
import { CannotJudge, describeError } from "../model/errors";
import { fullName, matchesAnyStack, type StackName } from "../model/stack-name";
import { ROOT_TYPE } from "../model/urn";
import { findEngine } from "../pulumi/find-engine";
import { isPreview, NESTED_VARIABLE, stackConfigFrom, stackFrom } from "../pulumi/environment";
import { localHost } from "../pulumi/host";
import { endWithEngine } from "../pulumi/end-with-engine";
import { Arguments, settled } from "../pulumi/policy-arguments";
import type { Sent } from "../pulumi/engine-requests";
import { Invocation } from "../pulumi/invocation";
import type { Finding } from "../report/finding";
import { Notices } from "../report/notices";
import { Asker } from "../run/answers";
import { Queue } from "../run/queue";
import { RULES } from "../run/rules";
import { Run } from "../run/run";
import { DEFAULT_EVIDENCE } from "../settings/schema";
import { overreaching } from "./exceptions";
import { headStartWith, type HeadStart } from "./head-start";
import { localConfig } from "./local-config";
import { gateUpdate, recordPreview, type Gate } from "./preview-gate";
import { Receipts } from "./receipts";
import { ShownSecrets } from "./shown-secrets";

type Configurable = Pick<ResourceValidationArgs, "getConfig">;

/** Turns CrossGuard's callbacks into one run's stream. The engine starts a new process for each preview and update. */
export class Session {
  readonly stack: StackName | undefined;
  headStart: HeadStart | undefined;
  readonly #rulebook = new Rulebook(RULES.map(({ name }) => name));
  readonly #notices = new Notices((text) => process.stderr.write(`Holdfast: ${text}\n`));
  readonly #arguments = new Arguments();
  readonly #queue = new Queue();
  /** The work for each resource, and under "" for the stack. The first callback does it for every policy. */
  readonly #work = new Map<string, Promise<void>>();
  #last = Promise.resolve();
  #sent: ReadonlyMap<string, Sent> | undefined;
  #run: Run | undefined;
  #invocation: Invocation | undefined;
  #shown: ShownSecrets | undefined;
  #clean = true;
  #ended: Promise<void> | undefined;

  constructor(private readonly env: NodeJS.ProcessEnv) {
    this.stack = stackFrom(env);
    if (this.stack) endWithEngine();
    // A preview that fails must not leave an earlier one standing.
    if (this.stack && isPreview(env) && !env[NESTED_VARIABLE]) new Receipts(this.stack, env).take();
  }

  configured(sent: ReadonlyMap<string, Sent>): void {
    this.#sent = sent;
    const own = sent.get(SETTINGS_POLICY);
    this.headStart ??= headStartWith(() => (own?.level === "disabled" ? {} : own?.options), this.env);
  }

  async onResource(rule: Rule, args: ResourceValidationArgs): Promise<Finding[]> {
    await this.#enrol(rule, args);
    if (args.type !== ROOT_TYPE) await this.#once(args.urn, (run) => run.resource(this.#arguments.proposed(args)));
    // A preview's program and providers start while the state is being read. An update must wait: its root is the last safe place to stop.
    else if (!isPreview(this.env)) await this.#ready();
    return this.#queue.take(rule.name, args.urn);
  }

  async onStack(rule: Rule, args: StackValidationArgs): Promise<Finding[]> {
    await this.#enrol(rule, args);
    await (this.#ended ??= this.#end(args));
    this.#finish();
    return this.#queue.take(rule.name);
  }

  /** Whether this policy's callback can be left out, because the first policy's has done its work and found nothing. */
  isIdle({ name }: Rule): boolean {
    const [first] = this.#rulebook.entries.keys();
    return (
      this.stack !== undefined && this.#rulebook.entries.has(name) && name !== first && !this.#queue.holdsFor(name)
    );
  }

  async #end({ resources }: StackValidationArgs): Promise<void> {
    const left = new Set(resources.map(({ urn }) => urn));
    const exceptions = localConfig(findEngine(), process.cwd(), this.env)?.exceptions;
    // The engine applies the others itself.
    this.#rulebook.exceptions = exceptions?.filter(({ urn }) => !left.has(urn)) ?? [];
    await this.#once("", (run) => run.end(settled(resources)));
    this.#queue.put(await overreaching(this.#queue.all, left, exceptions, this.#invocation));
  }

  /** A policy's options come with its first callback. */
  async #enrol(rule: Rule, args: Configurable): Promise<void> {
    if (this.#rulebook.entries.has(rule.name)) return;
    const isGate = rule === previewBeforeUpdate && !isPreview(this.env);
    if (isGate) await this.#ready();
    const level = this.#sent?.get(rule.name)?.level;
    const entry = this.#rulebook.enable(rule, {
      level: level ?? rule.level,
      assumed: !level,
      options: args.getConfig<Record<string, unknown>>(),
    });
    void this.#ready();
    const gate = isGate ? this.#gate() : undefined;
    if (gate && this.#run) this.#run.judge.unpreviewed = await gateUpdate(gate);
    this.#run?.catchUp(entry);
  }

  /** The stream is in order, so one piece of work waits for the last. */
  #once(urn: string, work: (run: Run) => Asking<void>): Promise<void> {
    const doing = async (): Promise<void> => {
      const { run, asker } = await this.#ready();
      try {
        await asker.answer(work(run));
      } catch (error) {
        run.fail(error, urn || undefined);
      }
    };
    const done = this.#work.get(urn) ?? (this.#last = this.#last.then(doing));
    this.#work.set(urn, done);
    return done;
  }

  readonly #ready = once(async () => {
    const { stack, env } = this;
    const start = {
      stack,
      env,
      preview: isPreview(env),
      now: new Date(),
      stackConfig: stackConfigFrom(env),
      ...(await this.#readState()),
    };
    const run = (this.#run = new Run(start, this.#rulebook, this.#notices, (findings, at) => this.#post(findings, at)));
    const evidence = { ...DEFAULT_EVIDENCE, ...this.#rulebook.settings().evidence };
    // Without the state every resource looks new, and no answer could change the verdict.
    const live = liveSources(evidence, Array.isArray(start.deployed) ? this.#invocation : undefined);
    const asker = new Asker(live.sources, evidence.timeoutSeconds);
    try {
      await asker.answer(run.begin());
    } catch (error) {
      run.fail(error);
    }
    return { run, asker, close: live.close };
  });

  async #readState(): Promise<Pick<Start, "deployed" | "host" | "forces" | "refreshes" | "sealed" | "configPlace">> {
    const settings = this.#rulebook.settings();
    if (!this.stack || matchesAnyStack(settings.ignoreStacks, this.stack))
      return { deployed: undefined, host: NO_HOST };
    try {
      const invocation = (this.#invocation = this.headStart?.invocation ?? new Invocation(this.stack, settings, this.env));
      const { programFolder, commandLine, refreshes } = invocation;
      const deployed = await (this.headStart?.state ?? invocation.readState());
      return {
        deployed,
        host: localHost(programFolder, this.env),
        forces: commandLine?.forces(),
        refreshes,
        sealed: (this.#shown = invocation.isSealed
          ? new ShownSecrets(fullName(this.stack), invocation.engine?.identity, this.env)
          : undefined),
        configPlace: invocation.configPlace(),
      };
    } catch (error) {
      const deployed = error instanceof CannotJudge ? error : new CannotJudge(describeError(error));
      return { deployed, host: NO_HOST, configPlace: this.#invocation?.configPlace() };
    }
  }

  #gate(): Gate | undefined {
    const [world, invocation] = [this.#run?.world, this.#invocation];
    const entry = this.#rulebook.entries.get(previewBeforeUpdate.name);
    if (!entry || !world || invocation?.operation !== "update" || !Array.isArray(world.start.deployed)) return undefined;
    const settings = JSON.stringify([...(this.#sent ?? [])].sort());
    return { entry, world, invocation, settings, notices: this.#notices };
  }

  readonly #finish = once(() => {
    const gate = isPreview(this.env) && !this.env[NESTED_VARIABLE] ? this.#gate() : undefined;
    if (gate) recordPreview(gate, this.#clean);
    this.#shown?.save();
    void this.#ready().then(({ close }) => close());
  });

  #post(findings: readonly Finding[], at: string | undefined): void {
    const blocking = findings.find(({ level }) => level === "mandatory");
    if (blocking) this.#clean = false;
    if (blocking && this.#invocation?.operation === "refresh") {
      this.#notices.say(
        `${blocking.policy} blocks, but a refresh shows no findings. Run \`pulumi preview\` to see why.`,
      );
    }
    this.#queue.put(findings, at);
  }
}
