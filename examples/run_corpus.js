// Runs recorded cases with nothing but Node: node examples/run_corpus.js corpora/verid
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const sdk = require(path.resolve(process.argv[3] ?? path.join(__dirname, "verid_sdk.js")));

function check({ text, spellings = [], context, expect, rule, canonical, fields }) {
  for (const spelling of [text, ...spellings]) {
    let envelope;
    try {
      envelope = sdk.parse(spelling, context?.tools);
    } catch (error) {
      if (!(error instanceof sdk.RefusedError) || expect === "accept") throw error;
      continue;
    }
    assert.ok(expect !== "reject" && !rule, "accepted");
    if (expect === "either") continue;
    assert.deepEqual(JSON.parse(sdk.emit(envelope)), JSON.parse(spelling, (_, v) => (v === 0 ? 0 : v)));
    if (canonical?.rfc8785) assert.equal(sdk.canonical(envelope), canonical.rfc8785);
    if (fields?.decide) assert.equal(sdk.decide(envelope, context.limits), fields.decide.decision);
  }
}

const folder = process.argv[2] ?? path.join(__dirname, "..", "corpora", "verid");
const files = fs.readdirSync(folder).filter((name) => name.endsWith(".json"));
let failed = 0;
for (const name of files) {
  const recorded = JSON.parse(fs.readFileSync(path.join(folder, name), "utf8"));
  try {
    check(recorded);
  } catch (error) {
    console.log(`FAIL ${recorded.id}: ${error.message}`);
    failed += 1;
  }
}
console.log(`${files.length} cases, ${failed} failed`);
process.exitCode = failed ? 1 : files.length ? 0 : 3; // an empty corpus is no pass
