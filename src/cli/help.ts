const EXIT_CODES = "Exit code: 0 when nothing blocks, 1 when something does, 2 when Holdfast cannot judge.";

export const HELP = {
  main: `Usage: holdfast COMMAND [OPTIONS]

Stops provider downgrades and the accidental deletion of Kubernetes objects.

Commands:
  pulumi   Run Pulumi under the pack, destroy included. See \`holdfast help pulumi\`
  audit    Say what a deployed stack stands to lose, and to which edits
  check    Give the verdict that a deployment would get, or judge a saved preview
  waive    Consent to what the present change deletes, or drop spent waivers
  doctor   Say where each provider's version comes from

Options:
  -h, --help   Show this, or a command's help
  --version    Show Holdfast's version

Examples:
  holdfast pulumi up
  holdfast check --stack prod
  holdfast doctor infra --stack prod

${EXIT_CODES}
`,
  pulumi: `Usage: holdfast pulumi ARGS...

Runs Pulumi with those arguments, under Holdfast. With Holdfast's bin/ first on the PATH, plain \`pulumi\` does the same.

  preview, up, watch   get the policy pack, beside any others
  destroy              is previewed and judged first
  refresh              first checks that it reads the stack's own cluster
  stack rm --force     first says what it will orphan
  do, deployment run   can delete, and say that they are not judged

Settings come from the file given with --policy-pack-config, or else from the nearest holdfast.json
between Pulumi.yaml and the top of the repository.

Examples:
  export PATH="$HOME/holdfast/bin:$PATH"
  holdfast pulumi destroy --stack prod

Exit code: Pulumi's own. For a destroy or a refresh, 1 when it is blocked and 2 when Holdfast cannot judge it.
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
  check: `Usage: holdfast check [--stack NAME] [-C DIR] [--config FILE] [--format text|json|markdown]
       holdfast check PREVIEW [--state EXPORT] [--config FILE] [--format text|json|markdown]

With no file, previews the stack and gives the verdict that its deployment would get. It changes nothing.
With one, judges the saved output of \`pulumi preview --json\`, and needs no cluster, credentials or engine.

  --stack NAME     The stack. By default, the selected one
  -C, --cwd DIR    The project's folder. By default, this one
  PREVIEW          The file, or - for standard input. Make it with --show-sames
  --state EXPORT   The output of \`pulumi stack export\`, for what a saved preview leaves out
  --config FILE    Levels and settings, as for --policy-pack-config. With no file, by default holdfast.json
  --format NAME    text (the default), json or markdown

Examples:
  holdfast check -C infra --stack prod
  pulumi preview --json --show-sames | holdfast check -
  holdfast check preview.json --state state.json --format markdown > comment.md

${EXIT_CODES}
`,
  waive: `Usage: holdfast waive REASON [--yes] [--stack NAME] [-C DIR]
       holdfast waive --prune [--stack NAME] [-C DIR]

Previews the change, shows all that it deletes, asks once, and writes its waivers to the stack's configuration.
They hold for 14 days, and for no more than was shown.
It never waives the wrong cluster or an unreadable state. For those, run the command in the finding.

  REASON          Why it is meant, for whoever reviews it
  -y, --yes       Do not ask. Needed where there is no terminal
  --prune         Drop the waivers that have expired, or that the present change has no use for
  --stack NAME    The stack. By default, the selected one
  -C, --cwd DIR   The project's folder. By default, this one

Examples:
  holdfast waive "the shop has closed"
  holdfast waive --prune --stack prod

Exit code: 0 when it is done, 1 when you say no or the change would stay blocked, 2 when Holdfast cannot judge or ask.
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
