// Downloads a release (releases.js), and unpacks it only if it has the pinned checksum.
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");
const { pipeline } = require("node:stream/promises");
const { Failure, progress, step } = require("../shell");

const PLATFORM = `${process.platform}-${process.arch}`;
const PROGRESS_MS = 5000;

const downloadsAreOff = () => process.env.HOLDFAST_DOWNLOADS === "off";
const isPinned = (parts) => parts?.every(({ checksums }) => checksums[PLATFORM]) ?? false;

/** HOLDFAST_DOWNLOADS can name a mirror, which has a folder for each host. */
function mirrored(url) {
  const mirror = process.env.HOLDFAST_DOWNLOADS;
  return mirror ? url.replace("https:/", () => mirror.replace(/\/$/, "")) : url;
}

/** Returns the checksum of what was saved. */
async function save(url, file, algorithm, signal) {
  const hash = createHash(algorithm);
  let [bytes, total] = [0, 0];
  const megabytes = (count) => Math.round(count / 1e6);
  const ticker = setInterval(
    () => progress(`  ${megabytes(bytes)}${total ? ` of ${megabytes(total)}` : ""} MB`),
    PROGRESS_MS,
  );
  async function* counted(body) {
    for await (const chunk of body) {
      hash.update(chunk);
      bytes += chunk.length;
      yield chunk;
    }
  }
  try {
    const response = await fetch(url, { signal });
    if (!response.ok) throw new Error(`status ${response.status}`);
    total = Number(response.headers.get("content-length"));
    await pipeline(counted(response.body), fs.createWriteStream(file, { mode: 0o755 }));
    return hash.digest("hex");
  } catch (error) {
    throw new Failure(`the download failed (${error.cause?.code ?? error.message}).`);
  } finally {
    clearInterval(ticker);
  }
}

/** Puts every part of a release into `folder`. A Failure says why not. */
async function download(parts, folder, signal) {
  if (downloadsAreOff()) throw new Failure("HOLDFAST_DOWNLOADS is off.");
  if (!isPinned(parts)) throw new Failure(`no checksum is pinned for ${PLATFORM}.`);
  for (const { url, checksums, file, into = ".", strip, members = [] } of parts) {
    const [saved, target, checksum] = [path.join(folder, "download"), path.join(folder, into), checksums[PLATFORM]];
    fs.mkdirSync(target, { recursive: true });
    progress(`  downloading ${url(PLATFORM)}`);
    const found = await save(mirrored(url(PLATFORM)), saved, `sha${checksum.length * 4}`, signal);
    if (found !== checksum) throw new Failure(`the download has the checksum ${found}, not the pinned ${checksum}.`);
    if (file) fs.renameSync(saved, path.join(target, file));
    else await step("tar", ["-xzf", saved, "-C", target, `--strip-components=${strip}`, ...members]);
    fs.rmSync(saved, { force: true });
  }
}

module.exports = { PLATFORM, download, downloadsAreOff, isPinned };
