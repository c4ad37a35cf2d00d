import { parseVersion } from "../model/versions";

export interface Withdrawal {
  readonly package: string;
  readonly version: string;
  readonly use: string;
  readonly reason?: string;
}

const KNOWN: readonly Withdrawal[] = [
  {
    package: "kubernetes",
    version: "4.5.0",
    use: "4.5.1",
    reason: "moving to it replaces the provider, and so deletes every resource under it",
  },
];

/** `listed` holds the withdrawals that the settings add. */
export function withdrawal(name: string, version: string, listed: readonly Withdrawal[] = []): Withdrawal | undefined {
  return [...listed, ...KNOWN].find((row) => row.package === name && parseVersion(row.version)?.version === version);
}

export function substituteFor(name: string, version: string, listed?: readonly Withdrawal[]): string | undefined {
  return parseVersion(withdrawal(name, version, listed)?.use ?? "")?.version;
}
