import { Client, credentials, status, type MethodDefinition, type ServiceError } from "@grpc/grpc-js";
import * as path from "node:path";
import { CannotJudge } from "../../model/errors";
import { LIMITS, megabytes } from "../../model/limits";
import { startChild, type Child } from "../../os/start-child";
import { makeTemporaryFolder } from "../../os/temporary-folder";

const LONGEST_PORT_LINE = 200;

/** A call that a plugin refused. Its own words can quote a secret, so they can be searched but not read. */
export class Refusal extends CannotJudge {
  readonly #words: string;

  constructor(
    message: string,
    readonly isUnimplemented = false,
    words = "",
  ) {
    super(message);
    this.#words = words;
  }

  mentions(pattern: RegExp): boolean {
    return pattern.test(this.#words);
  }
}

type Method<Request, Reply> = Pick<
  MethodDefinition<Request, Reply>,
  "path" | "requestSerialize" | "responseDeserialize"
>;

/** One running plugin. Once it has failed, every call fails at once, for the same reason. */
export class PluginProcess {
  /** What it said at its handshake, or else when it was configured. */
  acceptsSecrets: boolean | undefined;
  readonly #child: Child;
  readonly #client: Promise<Client>;
  readonly #failed: Promise<never>;
  #fail: (error: CannotJudge) => void = () => undefined;

  constructor(program: string, engine: string, options: { cwd: string | undefined; env: NodeJS.ProcessEnv }) {
    this.#failed = new Promise((_, reject) => (this.#fail = reject));
    this.#failed.catch(() => undefined);
    const temporaryFolder = temporaryFolderFor(options.env);
    this.#child = startChild(program, [engine], { ...options, stdio: ["ignore", "pipe", "ignore"], temporaryFolder });
    const child = this.#child.process;
    child.on("error", ({ code }: NodeJS.ErrnoException) => this.stop(`its plugin could not be started (${code})`));
    child.on("exit", (code, signal) => this.stop(`its plugin stopped (${signal ?? `exit code ${code}`})`));
    this.#client = this.#port().then(
      (port) =>
        new Client(`127.0.0.1:${port}`, credentials.createInsecure(), {
          "grpc.max_receive_message_length": LIMITS.pluginReplyBytes,
          "grpc.enable_http_proxy": 0,
        }),
    );
  }

  /** A plugin's first line is its port. The rest of its output is dropped. */
  #port(): Promise<number> {
    const { stdout } = this.#child.process;
    let text = "";
    return new Promise((resolve) => {
      const read = (chunk: Buffer): void => {
        text += chunk.toString("utf8");
        if (!text.includes("\n") && text.length < LONGEST_PORT_LINE) return;
        stdout?.off("data", read);
        const port = Number(/^ *(\d{1,5})\s*?\n/.exec(text)?.[1]);
        if (port > 0 && port < 2 ** 16) resolve(port);
        else this.stop("its plugin wrote something other than its port");
      };
      stdout?.on("data", read);
    });
  }

  async call<Request, Reply>(method: Method<Request, Reply>, request: Request): Promise<Reply> {
    const client = await Promise.race([this.#failed, this.#client]);
    const { path: name, requestSerialize, responseDeserialize } = method;
    const reply = new Promise<Reply>((resolve, reject) => {
      client.makeUnaryRequest(name, requestSerialize, responseDeserialize, request, (error, value) =>
        error ? reject(refusal(path.posix.basename(name), error)) : resolve(value as Reply),
      );
    });
    return Promise.race([this.#failed, reply]);
  }

  stop(why: string): void {
    this.#fail(new CannotJudge(why));
    this.#child.kill();
    void this.#client.then((client) => client.close());
  }
}

function temporaryFolderFor(env: NodeJS.ProcessEnv): string {
  try {
    return makeTemporaryFolder(env);
  } catch (error) {
    throw new CannotJudge(
      `its plugin could not be given a temporary folder (${(error as NodeJS.ErrnoException).code})`,
    );
  }
}

function refusal(call: string, { code, details }: ServiceError): Refusal {
  const what =
    code === status.RESOURCE_EXHAUSTED && /larger than max/.test(details)
      ? `sent a reply to ${call} of more than ${megabytes(LIMITS.pluginReplyBytes)}`
      : code === status.INTERNAL && /parsing error/.test(details)
        ? `sent a reply to ${call} that cannot be read`
        : code === status.UNAVAILABLE || code === status.CANCELLED
          ? `broke off during ${call}`
          : call === "Configure"
            ? "refused its configuration or credentials"
            : `answered ${call} with an error`;
  return new Refusal(`its plugin ${what}`, code === status.UNIMPLEMENTED, details);
}
