// Speaks the protocol on behalf of a function, a Standard Schema or an object.
// This runs under the user's node: keep to Node.js 18, with no packages.
// Arguments: MODULE EXPORT
"use strict";
const fs = require("node:fs");
const path = require("node:path");
const readline = require("node:readline");
const { pathToFileURL } = require("node:url");

const ENTRY = "{entry}";
const JSON_KINDS = ["Null", "Boolean", "Number", "String", "Array", "Object"];
const REASON_CHARACTERS = 500;
const TRACE_CHARACTERS = 4000;

/** The module or the export that the target names is not there. */
class MissingError extends Error {}

function fail(message) {
  fs.writeSync(2, `${message}\n`);
  process.exit(1);
}

/** The error and the user's own frames. */
function trace(error) {
  const lines = String(error?.stack ?? error).split("\n");
  const isTheirs = (line) => !/^\s+at .*(node:internal|node_child\.cjs|\[eval\])/.test(line);
  return lines.filter(isTheirs).join("\n").slice(0, TRACE_CHARACTERS);
}

/** What `require` would load, which also finds `./sdk` and a package with no `import` entry. */
function required(user, name) {
  try {
    const file = user.require.resolve(name);
    return path.isAbsolute(file) ? file : undefined;
  } catch {
    return undefined;
  }
}

async function load(user, name) {
  const file = (found) => user.load(pathToFileURL(found).href);
  if (fs.statSync(name, { throwIfNoEntry: false })?.isFile()) return file(name);
  try {
    return await user.load(name);
  } catch (error) {
    if (!/MODULE_NOT_FOUND|NOT_EXPORTED|DIR_IMPORT|MODULE_SPECIFIER/.test(error?.code)) throw error;
    const found = required(user, name) ?? required(user, path.resolve(name));
    if (found) return file(found);
    const hint = "Give a file, or a package that is installed there";
    throw new MissingError(`cannot find ${name} from ${process.cwd()}. ${hint}.\n${error.message}`);
  }
}

/** What every function and object has, such as `constructor`, is no export. */
const has = (holder, name) =>
  holder?.[name] !== undefined && (Object.hasOwn(holder, name) || !(name in Function.prototype));

/** The export, and the object that holds it, which a method needs as its `this`. */
function exported(namespace, module, names) {
  // The default export of a CommonJS module is its `module.exports`, which has all the others.
  const inner = namespace.default;
  const isInner = has(inner, names[0]) && (inner.__esModule || !has(namespace, names[0]));
  let holder;
  let found = isInner ? inner : namespace;
  for (const name of names) {
    if (!has(found, name)) {
      const known = Object.keys({ ...found, ...(found === namespace && inner) });
      const close = known.find((each) => each.toLowerCase().startsWith(name.toLowerCase()));
      const advice = close ? `; did you mean ${close}?` : ".";
      throw new MissingError(`${module} has no export ${names.join(".")}${advice}`);
    }
    [holder, found] = [found, found[name]];
  }
  return [found, holder];
}

const refusal = (reason) => ({
  accepted: false,
  reason: String(reason).slice(0, REASON_CHARACTERS),
});

function describe({ path: steps = [], message }) {
  const place = Array.from(steps, (step) => `/${String(step?.key ?? step)}`).join("");
  return place ? `${place}: ${message}` : message;
}

/** A Standard Schema returns its issues, so whatever it throws is a crash. */
async function checkBySchema(standard, text) {
  let value;
  try {
    value = JSON.parse(text);
  } catch (error) {
    return refusal(error.message);
  }
  const result = await standard.validate(value);
  if (result.issues) return refusal(Array.from(result.issues, describe).join("; "));
  try {
    return { accepted: true, emitted: JSON.stringify(result.value, onlyJson) };
  } catch (error) {
    // We chose this writer. The user's own may know a BigInt or a Map.
    return { accepted: true, __unwritten__: String(error).split("\n")[0] };
  }
}

/** JSON.stringify would write a Map or a Set as {}, and a class by its private parts. */
function onlyJson(name, value) {
  const isWhole = name === "" && Object.keys(this).length === 1;
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  const isPlain = kind !== "Object" || [null, Object.prototype].includes(Object.getPrototypeOf(value));
  if (JSON_KINDS.includes(kind) ? isPlain : kind === "Undefined" && !isWhole) return value;
  throw new TypeError(`a ${isPlain ? kind : "class instance"} has no JSON form`);
}

async function checkByFunction(parse, text) {
  try {
    await parse(text);
  } catch (error) {
    return refusal(error?.message ?? error);
  }
  return { accepted: true };
}

/** The object of the protocol for an export. Undefined if it can read no document. */
function implementation(found, holder, name) {
  const offering = (can, check) => ({
    hello: () => ({ name, can, reusable: true }),
    check: ({ text }) => check(text),
  });
  const standard = found?.["~standard"]; // before functions: an arktype schema is one too
  if (typeof standard?.validate === "function") {
    return offering(["emit"], (text) => checkBySchema(standard, text));
  }
  if (typeof found?.hello === "function" && typeof found.check === "function") return found;
  if (typeof found !== "function" || /^class\b/.test(Function.prototype.toString.call(found))) {
    return undefined;
  }
  return offering([], (text) => checkByFunction(found.bind(holder), text));
}

async function find(user, modulePattern, exportPattern, definition = "") {
  const isByEntry = modulePattern.includes(ENTRY);
  if (isByEntry && !/^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u.test(definition)) {
    throw new MissingError(); // a name from a schema must not lead to another folder
  }
  const filled = (pattern) => pattern.split(ENTRY).join(definition);
  const module = filled(modulePattern);
  const names = exportPattern.split(".").map(filled);
  const namespace = await load(user, module).catch((error) => {
    if (!(error instanceof MissingError)) fail(`Loading ${module} threw:\n${trace(error)}`);
    if (!isByEntry) fail(error.message);
    throw error;
  });
  return exported(namespace, module, names);
}

module.exports = async (user) => {
  const [modulePattern, exportPattern] = process.argv.splice(2);
  // Keep the pipe to ourselves, so that console.log cannot get into the protocol.
  const send = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  let target;

  const name = `${modulePattern}:${exportPattern}`;
  const unsupported = (reason) => ({ unsupported: true, reason, reusable: true });

  async function hello(request) {
    if (name.includes(ENTRY) && !request.definition) {
      return unsupported(`the root of a schema has no name to stand for ${ENTRY}`);
    }
    try {
      const [found, holder] = await find(user, modulePattern, exportPattern, request.definition);
      target = implementation(found, holder, name);
      if (target) return await target.hello(request);
      const why =
        `${name} must be a function of the text, a Standard Schema, ` +
        "or an object with both hello(request) and check(request).";
      // One odd name must not cost the others their check.
      return name.includes(ENTRY) ? unsupported(why) : fail(why);
    } catch (error) {
      if (!(error instanceof MissingError)) fail(`hello() threw:\n${trace(error)}`);
      if (!name.includes(ENTRY)) fail(error.message);
      // One wording for every missing name, so that a report lists them together.
      return unsupported(`there is no ${name} for this entry point`);
    }
  }

  async function check(request) {
    try {
      return { id: request.id, ...(await target.check(request)) };
    } catch (error) {
      return { id: request.id, __raised__: error?.name ?? "a throw", traceback: trace(error) };
    }
  }

  for await (const line of readline.createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    const reply = await (request.op === "hello" ? hello(request) : check(request));
    send(`${JSON.stringify(reply)}\n`);
  }
  send("", () => process.exit(0)); // a timer or a socket of the user's would keep node running
};
