// `npm start`: previews three changes to examples/shop under the pack.
const { root, setUp } = require("../setup");
const { Failure, main, say } = require("../shell");
const { DEPLOYED, SCENES } = require("./scenes");

// Loaded late, when the npm dependencies are there.
const live = () => require("./live");
const replay = (why) => require("./replay").replay(why);

/** Each gives lines `about` what is real in it, and `play`, which shows a scene and returns `{ passed, blockers }`. */
const STAGES = {
  "": () =>
    live()
      .withoutCluster()
      .catch((error) => (error instanceof Failure ? replay(error.message) : Promise.reject(error))),
  "--cluster": () => live().onCluster(),
  "--replay": () => replay("you asked for one."),
};

main(async () => {
  const choice = process.argv.slice(2).join(" ");
  if (!Object.hasOwn(STAGES, choice)) throw new Failure("usage: npm start [-- --cluster | -- --replay]");
  await setUp({ checkTypes: false });
  const { about, play } = await STAGES[choice]();
  console.log(`\n${about.join("\n")}`);
  say(
    `\nexamples/shop is deployed with Kubernetes provider ${DEPLOYED}: a Namespace, a Deployment and a volume claim.`,
  );

  for (const [index, scene] of SCENES.entries()) {
    const { title, blockedBy } = scene;
    say(`\n== ${index + 1} of ${SCENES.length}. ${title}`);
    const { passed, blockers } = await play(scene);
    if (blockedBy && (passed || !blockers.includes(blockedBy)))
      throw new Failure(`${blockedBy} should have blocked this change, and did not.`);
    if (!blockedBy && !passed) throw new Failure("this change should have passed, and did not.");
    say(blockedBy ? `=> Blocked by ${blockedBy}.` : "=> Passed.");
  }
  say(`\nTo guard a stack of your own, run this in its project's folder:\n  pulumi preview --policy-pack ${root}`);
});
