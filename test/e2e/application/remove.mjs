// An application as an ES module, whose program has lost all that deploy.ts made. usage: node remove.mjs STACK
import { LocalWorkspace } from "@pulumi/pulumi/automation/index.js";
import { guardedUp, PolicyBlockedError } from "pulumi-holdfast/automation";

const stack = await LocalWorkspace.selectStack({ projectName: "lab", stackName: process.argv[2], program() {} });
const outcome = await guardedUp(stack).catch((error) => error);
console.log(outcome instanceof PolicyBlockedError ? `blocked: ${outcome.message}` : outcome);
