// node runner.cjs ./adapter.cjs < vectors.jsonl > answers.jsonl
// The adapter exports hello() and check({ entry, text, context }). Either may be async.
const adapter = require(require("node:path").resolve(process.argv[2]));
const say = (reply) => console.log(JSON.stringify(reply));

async function main() {
  say(await adapter.hello({}));
  for (const line of (await require("node:stream/consumers").text(process.stdin)).split("\n")) {
    if (!line.trim()) continue;
    const { id, entry, text, context } = JSON.parse(line);
    try {
      say({ ...(await adapter.check({ entry, text, context })), id });
    } catch (error) {
      say({ id, crashed: `${error?.name}\n${error?.stack ?? error}` });
    }
  }
}

main();
