const EXIT_CODES = "Exit code: 0 when nothing blocks, 1 when something does, 2 when Holdfast cannot judge.";

export const HELP = {
  main: `Usage: holdfast COMMAND [OPTIONS]

Stops provider downgrades and the accidental deletion of Kubernetes objects.

Commands:
  pulumi   Run Pulumi under the pack, destroy included. See \`holdfast help pulumi\`
  audit    Say what a deployed stack stands to lose, and to which edits
  check    Judge the saved output of \`pulumi preview --json\`
  doctor   Say where each provider's version comes from

Options:
  -h, --help   Show this, or a command's help
  --version    Show Holdfast's version

Examples:
  holdfast pulumi up
  pulumi preview --json --show-sames | holdfast check -
  holdfast doctor infra --stack prod

${EXIT_CODES}
`,
  pulumi: `Usage: holdfast pulumi ARGS...

Runs Pulumi with those arguments, under Holdfast. With Holdfast's bin/ first on the PATH, plain \`pulumi\` does the same.

  preview, up, watch   get the policy pack, beside any others
  destroy              is previewed and judged first
  stack rm --force     first says what it will orphan
  do, deployment run   can delete, and say that they are not judged

Settings come from the file given with --policy-pack-config, or else from the nearest holdfast.json
between Pulumi.yaml and the top of the repository.

Examples:
  export PATH="$HOME/holdfast/bin:$PATH"
  holdfast pulumi destroy --stack prod

Exit code: Pulumi's own. For a destroy, 1 when it is blocked and 2 when Holdfast cannot judge it.
`,
  audit: `Usage: holdfast audit [DIR] [--stack NAME] [--state EXPORT] [--format text|json|markdown]

Lists a deployed stack's data, what protects it, and the single edits that would delete it. It changes nothing.

  DIR              The project's folder. By default, this one. Settings come from its holdfast.json
  --stack NAME     The stack. By default, the selected one
  --state EXPORT   The output of \`pulumi stack export\`, or - for standard input. Without DIR, nothing is contacted
  --format NAME    text (the default), json or markdown

Examples:
  holdfast audit infra --stack prod
  holdfast audit --state state.json --format markdown > audit.md

Exit code: 0 when it could report, 2 when not.
`,
  check: `Usage: holdfast check PREVIEW [--state EXPORT] [--config FILE] [--format text|json|markdown]

Judges the saved output of \`pulumi preview --json\` with the pack's policies. It needs no cluster, credentials or engine.

  PREVIEW          The file, or - for standard input. Make it with --show-sames
  --state EXPORT   The output of \`pulumi stack export\`, for what the preview leaves out
  --config FILE    Levels and settings, as for --policy-pack-config
  --format NAME    text (the default), json or markdown

Examples:
  pulumi preview --json --show-sames | holdfast check -
  holdfast check preview.json --state state.json --format markdown > comment.md

${EXIT_CODES}
`,
  doctor: `Usage: holdfast doctor [DIR] [--stack NAME] [--format text|json]

Sets side by side each provider's deployed, declared, locked and installed version. It changes nothing.

  DIR             The project's folder. By default, this one
  --stack NAME    The stack to compare with. By default, the selected one
  --format NAME   text (the default) or json

Examples:
  holdfast doctor
  holdfast doctor infra --stack prod --format json

Exit code: 1 when the next preview would be a downgrade, 0 when not, 2 when Holdfast cannot judge.
`,
} as const;
