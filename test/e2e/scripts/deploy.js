// A script that knows nothing of Holdfast: node deploy.js inline|disk STACK. Its inline program declares no Kubernetes object.
const pulumi = require("@pulumi/pulumi");
const { LocalWorkspace } = require("@pulumi/pulumi/automation");

const [kind, stackName] = process.argv.slice(2);

async function program() {
  new pulumi.ComponentResource("shop:index:Remainder", "remainder");
}

async function main() {
  const workDir = process.cwd();
  const stack = await (kind === "inline"
    ? LocalWorkspace.selectStack({ projectName: "lab", stackName, program }, { workDir })
    : LocalWorkspace.selectStack({ stackName, workDir }));
  const outcomes = {};
  for (const operation of ["up", "destroy"]) {
    outcomes[operation] = await stack[operation]({ onEvent: () => undefined }).then(
      () => "succeeded",
      (error) => error.message,
    );
  }
  console.log(JSON.stringify(outcomes));
}

// When a pack stops an update, the SDK leaves the program's unanswered calls rejected, and its servers listening.
process.on("unhandledRejection", () => undefined);
main().then(
  () => process.exit(),
  (error) => {
    console.error(error);
    process.exit(1);
  },
);
