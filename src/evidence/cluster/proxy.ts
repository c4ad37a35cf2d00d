import * as http from "node:http";
import * as https from "node:https";
import { BlockList, isIP } from "node:net";

const POOL = { keepAlive: true, maxSockets: 8 };
const NEVER_PROXIED = "localhost,127.0.0.0/8,::1/128";

/** The proxy that Go's HTTP client, and so the provider, takes from the environment. */
export function proxyFor(server: URL, env: NodeJS.ProcessEnv): string | undefined {
  const variable = (name: string): string => env[name.toUpperCase()] || env[name] || "";
  const proxy = variable(server.protocol === "https:" ? "https_proxy" : "http_proxy");
  const exceptions = `${NEVER_PROXIED},${variable("no_proxy")}`.toLowerCase().split(",");
  if (!proxy || exceptions.some((exception) => covers(exception.trim(), server))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

function covers(exception: string, server: URL): boolean {
  const host = server.hostname.replace(/^\[|\]$/g, "");
  const [, network = "", bits] = /^(.+)\/(\d+)$/.exec(exception) ?? [];
  if (bits) {
    const family = isIP(host) === 6 ? "ipv6" : "ipv4";
    if (!isIP(host) || isIP(host) !== isIP(network) || Number(bits) > (family === "ipv6" ? 128 : 32)) return false;
    const range = new BlockList();
    range.addSubnet(network, Number(bits), family);
    return range.check(host, family);
  }
  const domain = exception.replace(/^\*(?=\.)/, "");
  const port = server.port || (server.protocol === "https:" ? "443" : "80");
  const matches = (name: string): boolean =>
    name === domain || name.endsWith(domain.startsWith(".") ? domain : `.${domain}`);
  return exception === "*" || (domain !== "" && [host, `${server.hostname}:${port}`].some(matches));
}

export async function agentFor(server: URL, proxy: string | undefined, signal: AbortSignal): Promise<http.Agent> {
  const secure = server.protocol === "https:";
  if (!proxy) return new (secure ? https : http).Agent(POOL);
  if (proxy.startsWith("socks")) {
    const { SocksProxyAgent } = await import("socks-proxy-agent");
    // Go lets the proxy resolve the name.
    return new SocksProxyAgent(proxy.replace(/^socks5:/, "socks5h:"), POOL);
  }
  const { HttpProxyAgent, HttpsProxyAgent } = await import("hpagent");
  // The signal ends a tunnel that is still being opened, which the agent does not count as its own.
  const options = { ...POOL, proxy, proxyRequestOptions: { signal } as object };
  return secure ? new HttpsProxyAgent(options) : new HttpProxyAgent(options);
}
