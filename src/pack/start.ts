// The engine runs this file, as the package's `main`. `require("pulumi-holdfast")` gets src/index.ts, which starts nothing.
import { headStartAtLoad } from "./head-start";

const started = headStartAtLoad(process.env);
// The export runs in the third of a second that the SDK takes to load.
// eslint-disable-next-line @typescript-eslint/no-require-imports
(require("./serve") as typeof import("./serve")).serve(started);
