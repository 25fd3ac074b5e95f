// What the JavaScript validators share: JSON reads and writes, and canonicalize signs.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import canonicalize from "canonicalize";

// compile(hello) gives a function from a value to {data} or {reason}, or nothing if unsupported.
export async function serve(name, compile) {
  const { version } = createRequire(import.meta.url)(`${name}/package.json`);
  let validate;

  function hello(request) {
    validate = compile(request);
    if (!validate) return { unsupported: true };
    return { name, version, can: ["emit", "canonical"], profile: "rfc8785" };
  }

  function check({ id, text }) {
    const parsed = attempt(() => JSON.parse(text));
    const { data, reason } = parsed.reason ? parsed : validate(parsed.data);
    const write = () => ({ emitted: JSON.stringify(data), canonical: canonicalize(data) });
    const written = reason ? { reason } : attempt(write);
    return { id, accepted: !written.reason, reason: written.reason, ...written.data };
  }

  for await (const line of createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    console.log(JSON.stringify(request.op === "hello" ? hello(request) : check(request)));
  }
}

// Neither step has an error class of its own for what it will not take.
function attempt(step) {
  try {
    return { data: step() };
  } catch (error) {
    return { reason: error.message };
  }
}
