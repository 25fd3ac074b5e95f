// Verid as a zod schema, with the contract's own patterns.
import * as z from "zod";
import { serve } from "./serve.js";

const identifier = z.string().regex(/^[A-Za-z0-9](?:[A-Za-z0-9_.:-]{0,126}[A-Za-z0-9])?$/);
const predicate = (type, members) => z.strictObject({ type: z.literal(type), ...members });

const Predicate = z.discriminatedUnion("type", [
  predicate("amount", {
    currency: z.string().regex(/^[A-Z]{3}$/),
    value: z.string().regex(/^-?(0|[1-9]\d{0,17})(\.\d{1,6})?$/),
  }),
  predicate("counterparty_reference", { value: identifier, hashed: z.boolean().optional() }),
  predicate("data_class", {
    value: identifier,
    access: z.enum(["read", "write", "export"]).optional(),
  }),
  predicate("region", { value: z.string().regex(/^[A-Z]{2}$/) }),
  predicate("record_count", { value: z.int().min(0).max(1_000_000_000) }),
  predicate("model_provenance", {
    model: identifier,
    hosting: z.enum(["self_hosted", "vendor_hosted", "on_device"]),
    weights_digest: z.string().regex(/^[0-9a-f]{64}$/).optional(),
  }),
]);

const Envelope = z.strictObject({
  schema_version: z.literal("1.0"),
  agent_id: identifier,
  tool: identifier,
  action: identifier,
  environment: z.enum(["development", "staging", "production"]),
  requested_at: z.string().regex(/^\d{4}-\d{2}-\d{2}T\d{2}:\d{2}:\d{2}\.\d{3}Z$/),
  predicates: z.array(Predicate).max(64).optional(),
});

function validate(value) {
  const { data, error } = Envelope.safeParse(value);
  return error ? { reason: z.prettifyError(error) } : { data };
}

await serve("zod", ({ contract }) => contract === "verid" && validate);
