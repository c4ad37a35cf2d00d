import type { RequestOptions } from "node:https";
import * as path from "node:path";
import { flag } from "../../kubernetes/kubeconfig";
import { listOf, textAt } from "../../kubernetes/live-objects";
import { CannotJudge } from "../../model/errors";
import { LIMITS } from "../../model/limits";
import { readSmallFile } from "../../os/files";
import { applyCredentialPlugin } from "./credential-plugin";
import type { Entry, Login } from "./login";

/** What every request to the cluster carries. `env` and `folder` are those of the provider's plugin. */
export async function credentialsFor(
  login: Login,
  place: { env: NodeJS.ProcessEnv; folder: string },
  signal: AbortSignal,
): Promise<RequestOptions> {
  const { cluster, user } = login;
  const text = (...keys: string[]): string => textAt(user.fields, ...keys);
  // An OIDC token is never refreshed: that can void the refresh token that the user's kubeconfig holds.
  const token =
    fileAt(user, "tokenFile")?.toString().trim() || text("token") || text("auth-provider", "config", "id-token");
  const options: RequestOptions = {
    ca: pem(cluster, "certificate-authority"),
    // Go takes any certificate there for a root, an intermediate one too.
    ...{ allowPartialTrustChain: true },
    cert: pem(user, "client-certificate"),
    key: pem(user, "client-key"),
    servername: textAt(cluster.fields, "tls-server-name") || undefined,
    rejectUnauthorized: !flag(cluster.fields["insecure-skip-tls-verify"]),
    auth: text("username") ? `${text("username")}:${text("password")}` : undefined,
    headers: {
      ...(token && { Authorization: `Bearer ${token}` }),
      ...(text("as") && {
        "Impersonate-User": text("as"),
        "Impersonate-Group": listOf(user.fields["as-groups"]).map(String),
      }),
    },
  };
  // As in client-go, a plugin is run only for a user with no other credentials.
  if (user.fields.exec && !token && !options.cert && !options.auth)
    await applyCredentialPlugin(login, options, place, signal);
  return options;
}

function pem(entry: Entry, key: string): Buffer | undefined {
  const data = textAt(entry.fields, `${key}-data`);
  return data ? Buffer.from(data, "base64") : fileAt(entry, key);
}

function fileAt({ fields, folder }: Entry, key: string): Buffer | undefined {
  const file = textAt(fields, key);
  if (!file) return undefined;
  const read = readSmallFile(path.resolve(folder, file), LIMITS.smallFileBytes);
  if (read && "bytes" in read) return read.bytes;
  throw new CannotJudge(`the kubeconfig's ${key} cannot be read (${read?.why ?? "there is no such file"})`);
}
