// How each of Pulumi's languages spells a fix. None holds a stack's name, so each holds for every stack.
import type { Language } from "../model/language";

/** What a resource was before. Each field is code, and is left out where nothing has changed. */
export interface Alias {
  /** Its whole former URN, for a language that needs that. */
  readonly urn?: string;
  readonly name?: string | undefined;
  readonly type?: string | undefined;
  /** Its former parent's URN, or that it had none. */
  readonly parent?: { readonly urn: string } | "root" | undefined;
}

/** For the children of a chart or of a manifest, which have no options in the program. */
export interface Transforms {
  readonly retain: string;
  readonly alias: (aliases: readonly Alias[]) => string;
  /** Code for the child's type. */
  readonly type: string;
  /** Code for the child's name, for that name with one part replaced, and for what follows its last slash. */
  readonly name: string;
  readonly replaced: (from: string, to: string) => string;
  readonly lastPart: string;
}

export interface Spelling {
  readonly text: (value: string) => string;
  /** A URN of the stack that is running, from all that follows the stack's name. */
  readonly urn: (rest: string) => string;
  readonly aliases: (aliases: readonly Alias[]) => string;
  readonly transforms?: Transforms;
  readonly install: (provider: string, version: string) => string;
}

const text = (value: string): string => JSON.stringify(value);
const joined = (stack: string) => (rest: string) => `"urn:pulumi:" + ${stack} + ${text(rest)}`;

/** `spell` gives each field of an alias that is set. */
function fields(
  { name, type, parent }: Alias,
  spell: Record<"name" | "type" | "urn", (code: string) => string> & { root: string },
): string {
  const former = parent === "root" ? spell.root : parent && spell.urn(parent.urn);
  return [name && spell.name(name), type && spell.type(type), former].filter(Boolean).join(", ");
}

function objectLiterals(aliases: readonly Alias[], root: string, parentKey: string): string {
  const spell = {
    name: (code: string) => `name: ${code}`,
    type: (code: string) => `type: ${code}`,
    urn: (code: string) => `${parentKey}: ${code}`,
    root,
  };
  return `aliases: [${aliases.map((alias) => `{ ${fields(alias, spell)} }`).join(", ")}]`;
}

const nodeAliases = (aliases: readonly Alias[]): string =>
  objectLiterals(aliases, "parent: pulumi.rootStackResource", "parent");
const nodeTransform = (option: string): string =>
  `transforms: [(child) => ({ props: child.props, opts: { ...child.opts, ${option} } })]`;

function pythonAliases(aliases: readonly Alias[]): string {
  const spell = {
    name: (code: string) => `name=${code}`,
    type: (code: string) => `type_=${code}`,
    urn: (code: string) => `parent=${code}`,
    root: "parent=pulumi.ROOT_STACK_RESOURCE",
  };
  return `aliases=[${aliases.map((alias) => `pulumi.Alias(${fields(alias, spell)})`).join(", ")}]`;
}
const pythonTransform = (option: string): string =>
  `transforms=[lambda child: pulumi.ResourceTransformResult(child.props, pulumi.ResourceOptions.merge(child.opts, pulumi.ResourceOptions(${option})))]`;

function goAliases(aliases: readonly Alias[]): string {
  const spell = {
    name: (code: string) => `Name: pulumi.String(${code})`,
    type: (code: string) => `Type: pulumi.String(${code})`,
    urn: (code: string) => `ParentURN: pulumi.URN(${code})`,
    root: "NoParent: pulumi.Bool(true)",
  };
  return `[]pulumi.Alias{${aliases.map((alias) => `{${fields(alias, spell)}}`).join(", ")}}`;
}
const goTransform = (statement: string): string =>
  `pulumi.Transforms([]pulumi.ResourceTransform{func(_ context.Context, child *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult { ${statement}; return &pulumi.ResourceTransformResult{Props: child.Props, Opts: child.Opts} }})`;

function dotnetAliases(aliases: readonly Alias[]): string[] {
  const spell = {
    name: (code: string) => `Name = ${code}`,
    type: (code: string) => `Type = ${code}`,
    urn: (code: string) => `ParentUrn = ${code}`,
    root: "NoParent = true",
  };
  return aliases.map((alias) => `new Alias { ${fields(alias, spell)} }`);
}
const dotnetTransform = (statements: readonly string[]): string =>
  `ResourceTransforms = { async (child, _) => { ${statements.join("; ")}; return new ResourceTransformResult(child.Args, child.Options); } }`;

/** In a YAML program, `${` would start an expression. */
const yamlLiteral = (value: string): string => value.replaceAll("${", () => "$${");

export const SPELLINGS: Readonly<Record<Language, Spelling>> = {
  nodejs: {
    text,
    urn: joined("pulumi.getStack()"),
    aliases: nodeAliases,
    transforms: {
      retain: nodeTransform("retainOnDelete: true"),
      alias: (aliases) => nodeTransform(nodeAliases(aliases)),
      name: "child.name",
      type: "child.type",
      replaced: (from, to) => `child.name.replace(${from}, ${to})`,
      lastPart: 'child.name.split("/").pop()',
    },
    install: (provider, version) => `npm install @pulumi/${provider}@${version}`,
  },
  python: {
    text,
    urn: joined("pulumi.get_stack()"),
    aliases: pythonAliases,
    transforms: {
      retain: pythonTransform("retain_on_delete=True"),
      alias: (aliases) => pythonTransform(pythonAliases(aliases)),
      name: "child.name",
      type: "child.type_",
      replaced: (from, to) => `child.name.replace(${from}, ${to}, 1)`,
      lastPart: 'child.name.split("/")[-1]',
    },
    install: (provider, version) => `pip install pulumi-${provider}==${version}`,
  },
  go: {
    text,
    urn: joined("ctx.Stack()"),
    aliases: (aliases) => `pulumi.Aliases(${goAliases(aliases)})`,
    transforms: {
      retain: goTransform("child.Opts.RetainOnDelete = true"),
      alias: (aliases) => goTransform(`child.Opts.Aliases = ${goAliases(aliases)}`),
      name: "child.Name",
      type: "child.Type",
      replaced: (from, to) => `strings.Replace(child.Name, ${from}, ${to}, 1)`,
      lastPart: "path.Base(child.Name)",
    },
    install(provider, version) {
      const major = Number.parseInt(version);
      return `go get github.com/pulumi/pulumi-${provider}/sdk${major > 1 ? `/v${major}` : ""}@v${version}`;
    },
  },
  dotnet: {
    text,
    urn: joined("Pulumi.Deployment.Instance.StackName"),
    aliases: (aliases) => `Aliases = { ${dotnetAliases(aliases).join(", ")} }`,
    transforms: {
      retain: dotnetTransform(["child.Options.RetainOnDelete = true"]),
      alias: (aliases) => dotnetTransform(dotnetAliases(aliases).map((alias) => `child.Options.Aliases.Add(${alias})`)),
      name: "child.Name",
      type: "child.Type",
      replaced: (from, to) => `child.Name.Replace(${from}, ${to})`,
      lastPart: "child.Name.Split('/')[^1]",
    },
    install(provider, version) {
      const name = provider.replace(/(?:^|-)([a-z])/g, (_, letter: string) => letter.toUpperCase());
      return `dotnet add package Pulumi.${name} --version ${version}`;
    },
  },
  java: {
    text,
    urn: joined("ctx.stackName()"),
    // Its builder cannot say that there was no parent.
    aliases: (aliases) => `.aliases(${aliases.map(({ urn }) => `Alias.withUrn(${urn})`).join(", ")})`,
    install: (provider, version) => `com.pulumi:${provider}:${version} in pom.xml or build.gradle`,
  },
  yaml: {
    text: (value) => text(yamlLiteral(value)),
    urn: (rest) => text(`urn:pulumi:\${pulumi.stack}${yamlLiteral(rest)}`),
    aliases: (aliases) => objectLiterals(aliases, "noParent: true", "parentUrn"),
    install: (provider, version) => `version: ${version} in the options of the ${provider} provider and its resources`,
  },
};

/** Where the language is not known, a fix is in TypeScript, as most of Pulumi's own examples are. */
export function spellingOf(language: Language | undefined): Spelling {
  return SPELLINGS[language ?? "nodejs"];
}
