import type { Sources } from "../../model/questions";
import type { Invocation } from "../../pulumi/invocation";
import type * as Client from "./index";

/** A run's one client for plugins. Nothing else of this folder is loaded before it is opened. */
export function lazyPlugins({ env, programFolder: folder, project }: Invocation): {
  open: () => Client.Plugins;
  close: () => void;
} {
  let plugins: Client.Plugins | undefined;
  return {
    open: () =>
      // eslint-disable-next-line @typescript-eslint/no-require-imports
      (plugins ??= new (require("./index") as typeof Client).Plugins({ env, folder, projectFile: project.file })),
    close: () => void plugins?.close(),
  };
}

export function providerSources(plugins: () => Client.Plugins): Sources {
  return {
    plugin: (config, signal) => plugins().prepare(config, signal),
    diff: (question, signal) => plugins().diff(question, signal),
    diffConfig: (question, signal) => plugins().diffConfig(question, signal),
  };
}
