// A script, which a watcher runs once Holdfast has been killed: node clean-up.js CHILD-ID [TEMPORARY-FOLDER]
import { killAll, killTree, sendSignal, signalAll, withDescendants } from "./kill";
import { identify } from "./process-table";
import { removeTemporaryFolder } from "./temporary-folder";

const TERMINATE_MS = 1000;

async function cleanUp(child: number, temporaryFolder: string | undefined): Promise<void> {
  const processes = withDescendants([identify(child)]);
  sendSignal(child, "SIGKILL");
  // A pack may run below the child, and needs a moment to remove its own plugins' folders.
  await signalAll(processes, "SIGTERM", TERMINATE_MS);
  await killAll(processes);
  killTree(child);
  if (temporaryFolder) removeTemporaryFolder(temporaryFolder);
}

const [child, temporaryFolder] = process.argv.slice(2);
// To `kill`, 0 and -1 mean whole sets of processes.
if (Number(child) > 1) void cleanUp(Number(child), temporaryFolder);
