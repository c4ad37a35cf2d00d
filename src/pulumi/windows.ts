import { execFileSync } from "node:child_process";
import * as path from "node:path";
import type { ProcessEntry } from "./ancestors";

// Windows has no call for another process's folder. A 64-bit process keeps it in its environment block:
// the parameters are at offset 0x20 of that, and the folder's length and address at 0x38 and 0x40 of those.
const READER = `
using System; using System.Runtime.InteropServices; using System.Text;
public static class Folder {
  [DllImport("kernel32")] static extern IntPtr OpenProcess(int access, bool inherit, int id);
  [DllImport("kernel32")] static extern bool ReadProcessMemory(IntPtr process, IntPtr address, byte[] bytes, IntPtr size, IntPtr done);
  [DllImport("ntdll")] static extern int NtQueryInformationProcess(IntPtr process, int kind, byte[] bytes, int size, IntPtr done);
  static byte[] Read(IntPtr process, long address, int size) {
    var bytes = new byte[size];
    if (!ReadProcessMemory(process, new IntPtr(address), bytes, new IntPtr(size), IntPtr.Zero)) throw new InvalidOperationException();
    return bytes;
  }
  public static string Of(int id) {
    var process = OpenProcess(0x410, false, id);
    var basics = new byte[48];
    if (NtQueryInformationProcess(process, 0, basics, 48, IntPtr.Zero) != 0) return null;
    var parameters = BitConverter.ToInt64(Read(process, BitConverter.ToInt64(basics, 8) + 0x20, 8), 0);
    var text = Read(process, parameters + 0x38, 16);
    return Encoding.Unicode.GetString(Read(process, BitConverter.ToInt64(text, 8), BitConverter.ToUInt16(text, 0)));
  }
}`;

const script = (first: number, most: number): string => `
[Console]::OutputEncoding = [Text.Encoding]::UTF8
try { Add-Type -TypeDefinition '${READER}' } catch {}
$id = ${first}
$found = @()
while ($found.Count -lt ${most} -and ($entry = Get-CimInstance Win32_Process -Filter "ProcessId=$id")) {
  $cwd = $null
  try { $cwd = [Folder]::Of($id) } catch {}
  $found += @{ pid = $id; parent = $entry.ParentProcessId; executable = "$($entry.ExecutablePath)"; line = "$($entry.CommandLine)"; started = "$($entry.CreationDate)"; cwd = $cwd }
  $id = $entry.ParentProcessId
}
ConvertTo-Json -Compress -InputObject $found`;

interface Row {
  readonly pid: number;
  readonly parent: number;
  readonly executable: string;
  readonly line: string;
  readonly started: string;
  readonly cwd: string | null;
}

/** Asks PowerShell once about all of this process's ancestors. */
export function windowsAncestors(most: number): (pid: number) => ProcessEntry | undefined {
  const shell = path.join(
    process.env.SystemRoot ?? "C:\\Windows",
    "System32",
    "WindowsPowerShell",
    "v1.0",
    "powershell.exe",
  );
  const output = execFileSync(
    shell,
    [
      "-NoProfile",
      "-NonInteractive",
      "-EncodedCommand",
      Buffer.from(script(process.ppid, most), "utf16le").toString("base64"),
    ],
    {
      encoding: "utf8",
      timeout: 20_000,
      stdio: ["ignore", "pipe", "ignore"],
      windowsHide: true,
    },
  );
  return windowsTable(output);
}

/** Reads what the script printed. */
export function windowsTable(output: string): (pid: number) => ProcessEntry | undefined {
  const rows = JSON.parse(output.replace(/^\uFEFF/, "")) as Row[];
  return (pid) => {
    const row = rows.find((candidate) => candidate.pid === pid);
    if (!row) return undefined;
    const { parent, executable, line, started, cwd } = row;
    return {
      parent,
      executable,
      describe: () => ({
        identity: `${pid} ${started}`,
        executable,
        args: splitCommandLine(line).slice(1),
        cwd: cwd ?? undefined,
      }),
    };
  };
}

/** Splits as a Go program does: quotes group, backslashes escape only before a quote, and `""` ends a group with a quote. */
export function splitCommandLine(line: string): string[] {
  const args: string[] = [];
  let current: string | undefined;
  let inQuotes = false;
  let doubled = -1;
  for (const { 0: token, 1: slashes, index } of line.matchAll(/(\\*)"|\\+|[ \t]|[^\\" \t]+/g)) {
    if (slashes !== undefined) {
      const escaped = slashes.length % 2 === 1 || index === doubled;
      current = (current ?? "") + "\\".repeat(slashes.length >> 1) + (escaped ? '"' : "");
      if (!escaped && inQuotes && line[index + token.length] === '"') doubled = index + token.length;
      if (!escaped) inQuotes = !inQuotes;
    } else if (inQuotes || (token !== " " && token !== "\t")) {
      current = (current ?? "") + token;
    } else if (current !== undefined) {
      args.push(current);
      current = undefined;
    }
  }
  return current === undefined ? args : [...args, current];
}
