// conformance run verid --target 'cmd:node examples/adapter.js'
const sdk = require("./verid_sdk.js");

function hello({ contract }) {
  if (contract !== "verid") return { unsupported: true };
  const can = ["emit", "canonical", "rules", "decide"];
  return { name: "example-node", version: "1.0", can, profile: "rfc8785" };
}

function check({ id, text, context }) {
  try {
    const envelope = sdk.parse(text, context?.tools);
    const output = { emitted: sdk.emit(envelope), canonical: sdk.canonical(envelope) };
    return { id, accepted: true, decision: sdk.decide(envelope, context?.limits), ...output };
  } catch (error) {
    if (!(error instanceof sdk.RefusedError)) throw error; // a crash should show as one
    return { id, accepted: false, reason: error.message };
  }
}

// readline also splits at \r, and in some versions at U+2028, but a request has both escaped.
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  console.log(JSON.stringify(request.op === "hello" ? hello(request) : check(request)));
});
