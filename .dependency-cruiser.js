// Imports run one way: a layer may use those after it. docs/architecture.md says what each is for.
const LAYERS = [
  "src/(pack|cli|action|automation|testing)/|src/index",
  "src/doctor/",
  "src/run/",
  "policies/",
  "src/judge/",
  "src/report/",
  "src/settings/",
  "src/evidence/",
  "src/cascade/",
  "src/losses/",
  "src/plan/",
  "src/inventory/",
  "src/pulumi/",
  "src/os/",
  "src/kubernetes/",
  "src/model/",
];
const forbid = (name, from, to) => ({ name, severity: "error", from, to });

module.exports = {
  forbidden: [
    forbid("no-circles", {}, { circular: true }),
    ...LAYERS.slice(1).map((layer, index) =>
      forbid("downwards", { path: `^(${layer})` }, { path: `^(${LAYERS.slice(0, index + 1).join("|")})` }),
    ),
    forbid(
      "doctor-does-not-judge",
      { path: "^src/doctor/" },
      { path: "^(policies|src/(run|judge|report|settings|evidence|cascade|losses|plan|inventory))/" },
    ),
    forbid("policies-stand-alone", { path: "^policies/(?!index)" }, { path: "^policies/" }),
    forbid(
      "the-core-does-no-io",
      { path: "^(policies|src/(judge|report|cascade|losses|plan|inventory|kubernetes|model))/" },
      { path: "^src/(pulumi|evidence|os)/|^(node:)?(fs|child_process|net|https?)$" },
    ),
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
  },
};
