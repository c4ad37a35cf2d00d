import * as os from "node:os";
import * as path from "node:path";
import type { Host } from "../kubernetes/clusters";
import { LIMITS } from "../model/limits";
import { decodeText, readSmallFile } from "../os/files";

/** This machine, as a provider plugin that runs in `folder` sees it. Without the folder, a relative path cannot be followed. */
export function localHost(folder: string | undefined, env: NodeJS.ProcessEnv): Host {
  return {
    env,
    ambientPaths: env.KUBECONFIG ? env.KUBECONFIG.split(path.delimiter).filter(Boolean) : ["~/.kube/config"],
    readFile(spelled) {
      const expanded = expandHome(spelled);
      if (folder === undefined && !path.isAbsolute(expanded))
        return /^[{ ]/.test(spelled)
          ? undefined
          : { why: "it is a relative path, and the project's folder is not known" };
      const file = readSmallFile(path.resolve(folder ?? "", expanded), LIMITS.smallFileBytes);
      return file && "bytes" in file ? { text: decodeText(file.bytes) } : file;
    },
  };
}

export function expandHome(file: string): string {
  return file.replace(/^~(?=$|[\\/])/, () => os.homedir());
}
