// The orders SDK in zod, for the target `node:examples/orders/sdk.mjs:{entry}`.
import { z } from "zod";

export const Money = z.object({
  amount: z.string().regex(/^-?[0-9]{1,12}(\.[0-9]{1,4})?$/),
  currency: z.enum(["EUR", "USD"]),
});

export const Order = z.object({
  id: z.string().regex(/^ord_[a-z0-9]{4,16}$/),
  total: Money,
  quantity: z.int().min(1).max(1000),
  gift: z.boolean().default(false),
  note: z.string().optional(),
});
