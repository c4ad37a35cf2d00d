// What an end-to-end test needs. lab.js has the stacks and projects.
const { TOKEN } = require("./kubeconfig");
const { lab } = require("./lab");
const { attempt, grantWaivers, notices, violated, violations } = require("./outcome");
const { must, run } = require("./run");
const { shopProgram } = require("./yaml-kit");

module.exports = { TOKEN, attempt, grantWaivers, lab, must, notices, run, shopProgram, violated, violations };
