// The aliases that keep the objects of resources which were renamed or moved.
import type { RunContext } from "../inventory/run-context";
import { RENDERING_COMPONENTS } from "../kubernetes/kinds";
import type { Renaming } from "../losses/loss";
import { indexBy } from "../model/collections";
import { quoted, shortened } from "../model/escape";
import { parseUrn, ROOT_TYPE } from "../model/urn";
import { list } from "../model/words";
import { spellingOf, type Alias, type Spelling, type Transforms } from "./languages";
import { SAFE_WAYS } from "./safe-ways";

const MOST_NAMED = 20;
const TOO_LONG = "an alias to its old URN, which is too long to print here. `pulumi stack --show-urns` shows it.";

/** The whole fix, for resources that share their old parent and their new one. */
export function aliasAdvice(renamings: readonly Renaming[], { start }: RunContext): string[] {
  const spelling = spellingOf(start.program?.language());
  // A part of a name would make an alias that matches nothing.
  const long = renamings.find(({ holder }) =>
    [holder.name, holder.parent ?? ""].some((each) => shortened(each) !== each),
  );
  if (long) return [SAFE_WAYS.alias(quoted(long.newcomer.name), TOO_LONG)];

  const parent = parseUrn(renamings[0]?.newcomer.parent ?? "");
  if (parent && RENDERING_COMPONENTS.has(parent.type)) {
    const { transforms } = spelling;
    if (!transforms) return [SAFE_WAYS.undo(), "Its children need aliases, which this language cannot give them."];
    const aliases = renamings.map((each) => childAlias(each, spelling, transforms));
    const distinct = new Map(aliases.map((alias) => [JSON.stringify(alias), alias]));
    return [SAFE_WAYS.aliasChildren(quoted(parent.name), transforms.alias([...distinct.values()]))];
  }
  const byOption = indexBy(renamings, (each) => [spelling.aliases([aliasOf(each, spelling)])]);
  return [...byOption].map(([option, members]) => {
    const names = members.map(({ newcomer }) => quoted(newcomer.name)).sort();
    return SAFE_WAYS.alias(list(names, MOST_NAMED), option);
  });
}

function aliasOf({ holder, newcomer }: Renaming, { text, urn }: Spelling): Alias {
  const inAnyStack = (whole: string): string => urn(whole.slice(whole.indexOf("::")));
  const isAtRoot = (parseUrn(holder.parent ?? "")?.type ?? ROOT_TYPE) === ROOT_TYPE;
  const parent = isAtRoot ? "root" : { urn: inAnyStack(holder.parent ?? "") };
  return {
    urn: inAnyStack(holder.urn),
    name: holder.name === newcomer.name ? undefined : text(holder.name),
    type: holder.type === newcomer.type ? undefined : text(holder.type),
    parent: holder.parent === newcomer.parent ? undefined : parent,
  };
}

/** In an inline program a transform cannot ask for the stack's name. So the former parent is given as a part of the type. */
function childAlias(renaming: Renaming, spelling: Spelling, transforms: Transforms): Alias {
  const { holder, newcomer } = renaming;
  const name = childName(renaming, spelling, transforms);
  if (holder.parent === newcomer.parent && holder.type === newcomer.type) return { name };
  const above = (parseUrn(holder.urn)?.parentTypes ?? []).map((type) => `${type}$`).join("");
  const type =
    holder.type === newcomer.type ? `${spelling.text(above)} + ${transforms.type}` : spelling.text(above + holder.type);
  return { name, type, parent: "root" };
}

/** Code for a child's former name. It leaves out the object's namespace where it can, since that may differ by stack. */
function childName({ holder, newcomer }: Renaming, { text }: Spelling, transforms: Transforms): string {
  if (holder.name === newcomer.name) return transforms.name;
  if (holder.name === newcomer.name.split("/").at(-1)) return transforms.lastPart;
  let shared = 0;
  while (shared < newcomer.name.length - 1 && newcomer.name.at(-1 - shared) === holder.name.at(-1 - shared)) shared++;
  const prefixOf = (name: string): string => text(name.slice(0, name.length - shared));
  return transforms.replaced(prefixOf(newcomer.name), prefixOf(holder.name));
}
