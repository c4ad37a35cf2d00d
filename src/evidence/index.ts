import type { Sources } from "../model/questions";
import type { Workplace } from "../pulumi/workplace";
import { clusterParty } from "./cluster/party";

export interface LiveSources {
  readonly sources: Sources;
  /** Ends all that the sources have started. */
  readonly close: () => void;
}

/** Those who can be asked from inside a deployment, less those that the settings turn off. Each loads at its first question. */
export function liveSources(
  allowed: Readonly<Record<"provider" | "chart" | "cluster", boolean>>,
  workplace: Workplace | undefined,
): LiveSources {
  const parts: LiveSources[] = workplace
    ? PARTIES.flatMap(([name, open]) => (allowed[name] ? open(workplace) : []))
    : [];
  return {
    sources: Object.assign({}, ...parts.map(({ sources }) => sources)) as Sources,
    close: () => parts.forEach(({ close }) => close()),
  };
}

const PARTIES: readonly (readonly ["provider" | "chart" | "cluster", (workplace: Workplace) => LiveSources])[] = [
  ["cluster", clusterParty],
];
