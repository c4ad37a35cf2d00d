// Runs many changes in one stack, each as a cell whose names all carry its tag. Whatever lets one cell hide another's result splits the batch.
const { randomBytes } = require("node:crypto");
const pulumi = require("@pulumi/pulumi");
const { progress } = require("../../scripts/shell");
const { openStack } = require("./engine");
const oracle = require("./oracle");
const { editByHand, makeOthersClaims, settle } = require("./others");
const { unnamed } = require("./outcome");
const { inlineProgram } = require("./program");
const { runTwin } = require("./twins");

const newTag = () => `z${randomBytes(4).toString("hex")}`;
const halves = (items) => [items.slice(0, items.length >> 1), items.slice(items.length >> 1)];
const about = ({ tag }, items) => items.filter(({ urn }) => urn.includes(tag));
const owns = ({ tag }, { name, namespace }) => `${namespace}/${name}`.includes(tag);

/** Removed in every update. If it survives, the engine skipped its deletes. */
const CANARY = {
  map: { type: "core.v1.ConfigMap", name: "cell", props: { metadata: { namespace: "default" } }, options: {} },
};

/** Resolves to one observation for each change, in any order. */
async function runBatch(changes) {
  if (!changes.length) return [];
  const alone = changes.find(({ twin }) => twin);
  if (alone) return [await runTwin(alone, packFindings), ...(await runBatch(changes.filter((each) => each !== alone)))];
  const batch = new Batch(await openStack(), changes);
  const undeployed = await batch.deploy();
  if (!undeployed) return runEach(halves(changes));
  if (undeployed.length)
    return [
      ...undeployed,
      ...(await runBatch(changes.filter((change) => !undeployed.some((each) => each.change === change)))),
    ];
  await batch.judge(batch.cells);
  if (!batch.spoiler && (await batch.apply())) {
    for (const cell of batch.cells) {
      if (isLeftToUpdate(cell)) cell.stoppedInUpdate = await isStoppedInUpdate(cell.change);
      if (cell.pack.length && !cell.previewError && unnamed(cell.pack, cell.lost).length)
        cell.losesUnwarned = await losesUnwarned(cell.change);
    }
    return batch.cells;
  }
  const { spoiler } = batch;
  return runEach(spoiler ? [[spoiler], changes.filter((change) => change !== spoiler)] : halves(changes));
}

const runEach = async ([first, second]) => [...(await runBatch(first)), ...(await runBatch(second))];

function isLeftToUpdate(cell) {
  const { mayWait, previewError, planned, pack, check } = cell;
  const isLost = oracle.lossesOf(cell).length > 0;
  if (previewError) return !pack.length && (isLost || oracle.guardedDeletes(planned).length > 0);
  return mayWait && (!pack.length || check?.length === 0) && isLost;
}

/** Updates a stack with this change alone, under the pack. With `waiving`, all that its preview finds is waived first. */
async function updateAlone(change, { waiving = false } = {}) {
  const batch = new Batch(await openStack(), [change]);
  await batch.deploy();
  const underPack = async (...args) => (await batch.run([...args, ...batch.stack.underPack], batch.cells)).events;
  const waived = waiving ? packFindings(await underPack("preview")) : [];
  for (const { message } of waived) await batch.stack.waive(message);

  const own = () => oracle.liveObjects().filter((object) => owns(batch.cells[0], object));
  const before = own();
  const events = await underPack("up", "--yes", "--skip-preview");
  await settle(batch.cells);
  const after = own();
  oracle.clearAway(after);
  return {
    waived,
    findings: packFindings(events),
    applied: oracle.stepsIn(events, "resOutputsEvent"),
    lost: before.filter(({ uid }) => !after.some((object) => object.uid === uid)),
  };
}

async function isStoppedInUpdate(change) {
  const { findings, ...update } = await updateAlone(change);
  return findings.length > 0 && !oracle.lossesOf(update).length;
}

/** Whether someone who waives a preview's findings loses what those did not name. */
async function losesUnwarned(change) {
  const { waived, lost } = await updateAlone(change, { waiving: true });
  return unnamed(waived, lost).length > 0;
}

class Batch {
  /** A change whose preview fails even before it is made, or whose update never ends, and so fails everyone's. */
  spoiler;

  constructor(stack, changes) {
    this.stack = stack;
    this.canary = { tag: newTag(), program: CANARY };
    this.cells = changes.map((change) => ({ change, tag: newTag() }));
  }

  /** Runs the program in which only the `changed` cells have their change. */
  async run(args, changed, { canary = true, previewOnly = false, tries = 3 } = {}) {
    const sides = this.cells.map((cell) => ({
      tag: cell.tag,
      program: changed.includes(cell) ? cell.change.after : cell.change.before,
    }));
    const forced = changed.flatMap(({ tag, change: { before, after } }) =>
      Object.keys(after)
        .filter((id) => after[id].forced && before[id])
        .map((id) => before[id].name.replace("cell", tag)),
    );
    const replace = (this.urns ?? [])
      .filter((urn) => forced.includes(urn.split("::").at(-1)))
      .flatMap((urn) => ["--replace", urn]);
    const program = inlineProgram([...sides, ...(canary ? [this.canary] : [])]);
    const result = await this.stack.pulumi([...args, ...replace], () =>
      previewOnly && !pulumi.runtime.isDryRun() ? Promise.reject(new Error("only previewing")) : program(),
    );
    // Now and then the SDK ends an inline program before its first resource, and the engine takes it for an empty one.
    const steps = oracle.stepsIn(result.events).filter(({ type }) => type !== "pulumi:pulumi:Stack");
    const isEmptied =
      steps.length > 0 &&
      steps.every(({ op }) => op === "delete") &&
      (canary || sides.some((side) => Object.keys(side.program).some((id) => id !== "provider")));
    if (!isEmptied || !canary) return { ...result, isEmptied };
    if (tries === 1)
      throw new Error(`the program keeps ending before its first resource:\n${result.output.slice(-3000)}`);
    return this.run(args, changed, { canary, previewOnly, tries: tries - 1 });
  }

  /** Resolves to the cells that could not be deployed, or to nothing if the failure names none of several. */
  async deploy() {
    const { code, events, output } = await this.run(["up", "--yes", "--skip-preview", "--continue-on-error"], []);
    this.urns = oracle.stepsIn(events).map(({ urn }) => urn);
    const failed = code === 0 ? [] : this.#blame(this.cells, events);
    if (code !== 0 && !failed.length) {
      if (this.cells.length > 1) return undefined;
      throw new Error(`the first deployment failed:\n${output.slice(-3000)}`);
    }
    if (code === 0) {
      const steps = oracle.stepsIn(events, "resOutputsEvent");
      makeOthersClaims(this.cells, steps);
      editByHand(this.cells, steps);
    }
    await settle(this.cells);
    return failed.map(([cell, error]) => ({ ...cell, undeployed: error }));
  }

  /** Each cell that an error names, with that error. */
  #blame(cells, events) {
    const errors = oracle
      .errorsIn(events)
      .filter(({ message }) => !/^(error: )?(preview|update) failed$/.test(message));
    return cells.flatMap((cell) => {
      const error = errors.find(({ urn, message }) => cells.length === 1 || `${urn} ${message}`.includes(cell.tag));
      return error ? [[cell, error.message]] : [];
    });
  }

  /** Previews the cells under the pack, and hands the same preview without a pack to `holdfast check`. */
  async judge(cells, mayFail = cells.some(({ change }) => change.refused)) {
    if (!cells.length || this.spoiler) return;
    const split = async () => {
      for (const half of halves(cells)) await this.judge(half);
    };
    // A preview stops at its first failing step. Only that of `up` can go on, and so find all such cells at once.
    const goesOn = mayFail && cells.length > 1;
    const { events } = await this.run(
      [...(goesOn ? ["up", "--yes", "--continue-on-error"] : ["preview"]), ...this.stack.underPack],
      cells,
      { previewOnly: true },
    );
    const failures = oracle.errorsIn(events).filter(({ message }) => !message.includes("context canceled"));
    this.spoiler = this.cells.find((cell) => !cells.includes(cell) && about(cell, failures).length)?.change;
    if (this.spoiler) return;
    const failed = this.#blame(cells, events);
    if (cells.length > 1 && !goesOn && failed.length) return this.judge(cells, true);
    // Unless the pack stopped it, that `up` went past its preview, and the program's refusal is among its events.
    if (
      cells.length > 1 &&
      !failed.length &&
      oracle.errorsIn(events).some(({ message }) => !/preview failed$/.test(message))
    )
      return goesOn ? this.judge(cells, false) : split();

    const pack = attribute(cells, packFindings(events));
    if (!pack) return split();
    const notices = events.flatMap(({ diagnosticEvent }) => diagnosticEvent?.message.match(/Holdfast: .*/g) ?? []);
    const record = (cell, more) =>
      Object.assign(
        cell,
        {
          pack: pack.get(cell),
          notices: notices.filter((text) => text.includes(cell.tag)),
          // One notice stands for all that a preview leaves to the update.
          mayWait: notices.some((text) => /The update decides|lists no children|not known yet/.test(text)),
          planned: about(cell, oracle.stepsIn(events)),
        },
        more,
      );
    if (failed.length) {
      // A failing step skips the stack policies, so the others are judged again without it.
      for (const [cell, previewError] of failed) record(cell, { previewError });
      return this.judge(
        cells.filter((cell) => !cell.previewError),
        false,
      );
    }
    const report = await this.stack.check((await this.run(["preview", "--json", "--show-sames"], cells)).stdout);
    const check = attribute(
      cells,
      report.refusal
        ? [{ policy: "refusal", message: report.refusal }]
        : report.findings.filter(({ level }) => level === "mandatory"),
    );
    if (!check) return split();
    for (const cell of cells)
      record(cell, {
        check: check.get(cell),
        checkNotices: [...(report.notices ?? []), ...(report.unseen ?? [])].filter((text) => text.includes(cell.tag)),
      });
  }

  /** Applies every change with no pack. Resolves to false if one cell's failure may have spared another's objects. */
  async apply() {
    const before = oracle.liveObjects();
    // One cell's failure must not stop the others. Alone, it gets the update that a user runs.
    const goOn = this.cells.length > 1 ? ["--continue-on-error"] : [];
    const { events, isEmptied, isStuck } = await this.run(["up", "--yes", "--skip-preview", ...goOn], this.cells, {
      canary: false,
    });
    await settle(this.cells);
    const after = oracle.liveObjects();
    oracle.clearAway(after.filter((object) => this.cells.some((cell) => owns(cell, object))));
    if (isStuck) {
      const stuck = this.cells.find((cell) => about(cell, oracle.unfinishedIn(events)).length);
      progress(`An update with no pack did not end${stuck ? `, at change ${stuck.change.id}` : ""}`);
      if (this.cells.length > 1) this.spoiler = stuck?.change;
    }
    if (this.cells.length > 1 && (isStuck || isEmptied || after.some((object) => owns(this.canary, object))))
      return false;

    const survivors = new Set(after.map(({ uid }) => uid));
    const errors = new Map(this.#blame(this.cells, events));
    for (const cell of this.cells) {
      cell.lost = before.filter((object) => owns(cell, object) && !survivors.has(object.uid));
      cell.applied = about(cell, oracle.stepsIn(events, "resOutputsEvent"));
      cell.updateError = errors.get(cell) ?? (isStuck ? "the update did not end" : undefined);
    }
    return true;
  }
}

function packFindings(events) {
  const blocking = events.flatMap(({ policyEvent }) =>
    policyEvent?.enforcementLevel === "mandatory" ? [policyEvent] : [],
  );
  return blocking.map(({ policyName, message }) => ({ policy: policyName, message: message.trim() }));
}

/** Each cell's findings, or nothing if a finding names no cell, or may stand for cells that it does not name. */
function attribute(cells, findings) {
  const byCell = new Map(cells.map((cell) => [cell, []]));
  for (const { policy, message } of findings) {
    const own = message.replace(/^The (other )?advice is the same as for .*/gm, "");
    const named = cells.filter(({ tag }) => cells.length === 1 || own.includes(tag));
    const listsEveryCause = policy === "no-guarded-removal" && !/^ {0,2}and \d+ more$/m.test(message);
    if (!named.length || (named.length > 1 && !listsEveryCause)) return undefined;
    for (const cell of named)
      byCell
        .get(cell)
        .push({ policy, message, waiver: message.match(/holdfast:(allow-\S+)/)?.[1], shared: named.length > 1 });
  }
  return byCell;
}

module.exports = { runBatch };
