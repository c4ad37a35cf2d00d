// The engine runs this file, as the package's `main`. `require("pulumi-holdfast")` gets src/index.ts, which starts nothing.
import { lightenSdk } from "../pulumi/lighten-sdk";
import { headStartAtLoad } from "./head-start";

const started = headStartAtLoad(process.env);
lightenSdk();
// The export runs while the SDK loads.
// eslint-disable-next-line @typescript-eslint/no-require-imports
(require("./serve") as typeof import("./serve")).serve(started);
