// An application in TypeScript, which deploys a Namespace. usage: node deploy.js STACK
import { PolicyPack } from "@pulumi/policy";
import * as pulumi from "@pulumi/pulumi";
import { LocalWorkspace, type UpResult } from "@pulumi/pulumi/automation";
import { policies } from "pulumi-holdfast";
import { guardedUp } from "pulumi-holdfast/automation";
import { evaluate } from "pulumi-holdfast/testing";

/** Only their types are tried here. */
export const others = { evaluate, ownPack: () => new PolicyPack("own", { policies: [...policies] }) };

class Namespace extends pulumi.CustomResource {
  constructor(name: string) {
    const inputs = { apiVersion: "v1", kind: "Namespace", metadata: { name } };
    super("kubernetes:core/v1:Namespace", "shop", inputs, { version: "4.25.0" });
  }
}

async function deploy(stackName: string): Promise<UpResult> {
  const program = async () => void new Namespace(stackName);
  return guardedUp(await LocalWorkspace.createStack({ projectName: "lab", stackName, program }));
}

deploy(process.argv[2]).then(({ summary }) => console.log(summary.result));
