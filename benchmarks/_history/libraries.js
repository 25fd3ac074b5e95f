// An adapter for a Node library: libraries.js LIBRARY MODEL.
const [name, model] = process.argv.slice(2);
const library = require(name);

const validator = (compile) => (schema) => {
  const holds = compile(schema);
  return [[], (text) => ({ accepted: holds(JSON.parse(text)) })];
};
const stringify = name === "json5" ? JSON.stringify : library.stringify;
const parser = () => [["emit"], (text) => ({ accepted: true, emitted: stringify(library.parse(text)) })];
const writer = (write) => () => [["canonical"], (text) => ({ accepted: true, canonical: write(JSON.parse(text)) })];

const zod = () => {
  const z = library.z;
  const kind = {
    closed: () => z.object({ name: z.string() }).strict(),
    "tiny-step": () => z.number().multipleOf(1e-7),
  }[model]();
  return (value) => kind.safeParse(value).success;
};

const make = {
  ajv: validator((schema) => new library().compile(schema)),
  zod: validator(zod),
  canonicalize: writer(library),
}[name] ?? parser;

let can, check;
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { op, id, text, schema } = JSON.parse(line);
  if (op === "hello") {
    [can, check] = make(schema);
    return console.log(JSON.stringify({ name, can, profile: can.includes("canonical") ? "rfc8785" : undefined }));
  }
  try {
    console.log(JSON.stringify({ id, ...check(text) }));
  } catch (error) {
    if (error instanceof TypeError) throw error;
    console.log(JSON.stringify({ id, accepted: false, reason: String(error.message).toWellFormed() }));
  }
});
