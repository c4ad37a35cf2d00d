// recording.json holds a deployed state of examples/shop, and the calls that the engine made to a pack in each scene.
// It holds no reply, so it outlasts any change to the pack. record.js makes it.
const fs = require("node:fs");
const path = require("node:path");

const FILE = path.join(__dirname, "recording.json");
const RECORDED_PORT = 6443;

/** Moves the API server of every kubeconfig in the text. */
const movePort = (text, from, to) => text.replace(new RegExp(`(?<=(127\\.0\\.0\\.1|localhost):)${from}\\b`, "g"), to);

const readRecording = (port = RECORDED_PORT) =>
  JSON.parse(movePort(fs.readFileSync(FILE, "utf8"), RECORDED_PORT, port));

module.exports = { FILE, RECORDED_PORT, movePort, readRecording };
