import { createHmac } from "node:crypto";
import * as fs from "node:fs";
import * as path from "node:path";
import { once } from "../model/collections";
import { LIMITS } from "../model/limits";
import type { ShownSecret } from "../plan/plan";
import { pulumiHome } from "../pulumi/environment";
import { readSmallFile } from "../os/files";

/** Enough to notice that a value has changed since the preview, and far too little to tell what it is. */
const CHECK_DIGITS = 4;

/** Carries what the preview of one `pulumi up` showed of sealed secrets to that command's update, and to no other. */
export class ShownSecrets {
  readonly #file: string;

  /** `engine` tells this command's process from every other. What an earlier run left is read and removed at once. */
  constructor(
    stack: string,
    private readonly engine: string | undefined,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    const name = createHmac("sha256", process.cwd()).update(stack).digest("hex").slice(0, 32);
    this.#file = path.join(pulumiHome(env), "holdfast", "shown", name);
    this.#earlier();
  }

  recall(urn: string, values: string): ShownSecret["fate"] | undefined {
    return (["replaced", "kept"] as const).find((fate) => this.#earlier().has(this.#line({ urn, values, fate })));
  }

  /** If this fails, the update finds nothing, and blocks on what is in doubt. */
  save(shown: readonly ShownSecret[]): void {
    if (!this.engine || !shown.length) return;
    try {
      fs.mkdirSync(path.dirname(this.#file), { recursive: true, mode: 0o700 });
      fs.writeFileSync(this.#file, shown.map((each) => this.#line(each)).join("\n"), { mode: 0o600 });
    } catch {
      return;
    }
  }

  readonly #earlier = once((): ReadonlySet<string> => {
    const file = readSmallFile(this.#file, LIMITS.smallFileBytes);
    try {
      fs.rmSync(this.#file, { force: true });
      return new Set(file && "bytes" in file && this.engine ? file.bytes.toString().split("\n") : []);
    } catch {
      return new Set();
    }
  });

  /** The key holds the stack's decrypted configuration, which the file's reader does not have. */
  #line({ urn, values, fate }: ShownSecret): string {
    const digest = (key: string, text: string): string => createHmac("sha256", key).update(text).digest("hex");
    const check = digest(`${this.engine} ${this.env.PULUMI_CONFIG}`, values).slice(0, CHECK_DIGITS);
    return `${digest(`${this.engine}`, urn).slice(0, 32)} ${check} ${fate}`;
  }
}
