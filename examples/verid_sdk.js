// A small Verid SDK, with no packages.
const CODES = require("./iso_codes.json");

class RefusedError extends Error {}

// RegExp.test turns any value into a string first, so 5 and ["a"] would match.
const matching = (pattern) => (value) => typeof value === "string" && pattern.test(value);
const oneOf = (...values) => (value) => values.includes(value);
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const isIdentifier = matching(/^[A-Za-z0-9]([A-Za-z0-9_.:-]{0,126}[A-Za-z0-9])?$/);
const isTimestamp = matching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/);

const ENVELOPE = {
  schema_version: oneOf("1.0"),
  agent_id: isIdentifier,
  tool: isIdentifier,
  action: isIdentifier,
  environment: oneOf("development", "staging", "production"),
  // Date rolls 30 February over into March, so it must give back what it was given.
  requested_at: (value) => isTimestamp(value) && new Date(value).toJSON() === value,
  predicates: (value) => Array.isArray(value) && value.length <= 64,
};
const PREDICATES = {
  amount: {
    currency: oneOf(...CODES.currencies),
    value: matching(/^-?(0|[1-9]\d{0,17})(\.\d{1,6})?$/),
  },
  counterparty_reference: { value: isIdentifier, hashed: oneOf(true, false) },
  data_class: { value: isIdentifier, access: oneOf("read", "write", "export") },
  region: { value: oneOf(...CODES.regions) },
  // JSON.parse rounds to binary64. That holds every count, the only number in the contract.
  record_count: { value: (value) => Number.isInteger(value) && value >= 0 && value <= 1e9 },
  model_provenance: {
    model: isIdentifier,
    hosting: oneOf("self_hosted", "vendor_hosted", "on_device"),
    weights_digest: matching(/^[0-9a-f]{64}$/),
  },
};
const isOptional = oneOf("predicates", "hashed", "access", "weights_digest");
const isType = oneOf(...Object.keys(PREDICATES));

function demand(holds, reason) {
  if (!holds) throw new RefusedError(reason);
}

// Object.hasOwn throughout: `in` and indexing also find "constructor" and "__proto__".
function checkMembers(value, tests) {
  const known = isObject(value) && Object.keys(value).every((name) => Object.hasOwn(tests, name));
  demand(known, "not a known object");
  for (const [name, test] of Object.entries(tests)) {
    demand(Object.hasOwn(value, name) ? test(value[name]) : isOptional(name), `${name} is not valid`);
  }
}

// The envelope in `text`. With a registry of `tools`, its tool and action must be there.
function parse(text, tools) {
  let envelope;
  try {
    envelope = JSON.parse(text);
  } catch (error) {
    throw new RefusedError(`not JSON: ${error.message}`);
  }
  checkMembers(envelope, ENVELOPE);
  for (const predicate of envelope.predicates ?? []) {
    demand(isObject(predicate) && isType(predicate.type), "unknown predicate");
    checkMembers(predicate, { type: isType, ...PREDICATES[predicate.type] });
  }
  if (tools) {
    const { tool, action } = envelope;
    demand(Object.hasOwn(tools, tool) && tools[tool].includes(action), "unregistered action");
  }
  return envelope;
}

const emit = (envelope) => JSON.stringify(envelope);

const sortMembers = (_, value) =>
  isObject(value) ? Object.fromEntries(Object.keys(value).sort().map((k) => [k, value[k]])) : value;
const canonical = (envelope) => JSON.stringify(envelope, sortMembers);

// A decimal has up to 24 digits and a Number 15, so amounts are compared as BigInt millionths.
function millionths(decimal) {
  const [whole, fraction = ""] = decimal.split(".");
  return BigInt(whole + fraction.padEnd(6, "0"));
}

function decide(envelope, limits = {}) {
  const isOver = ({ type, currency, value }) =>
    type === "amount" && currency in limits && millionths(value) > millionths(limits[currency]);
  return (envelope.predicates ?? []).some(isOver) ? "deny" : "allow";
}

module.exports = { RefusedError, parse, emit, canonical, decide };
