import Ajv from "ajv";
import Ajv2019 from "ajv/dist/2019.js";
import Ajv2020 from "ajv/dist/2020.js";
import Ajv04 from "ajv-draft-04";
import addFormats from "ajv-formats";
import { serve } from "./serve.js";

const CLASSES = { "draft-04": Ajv04, "draft-07": Ajv, "2019-09": Ajv2019, "2020-12": Ajv2020 };

await serve("ajv", ({ schema }) => {
  const draft = Object.keys(CLASSES).find((name) => (schema.$schema ?? "2020-12").includes(name));
  if (!draft) return;
  // Strict mode would refuse to compile some valid schemas.
  const ajv = addFormats(new CLASSES[draft]({ strictSchema: false, logger: false }));
  const validate = ajv.compile(schema);
  return (data) => (validate(data) ? { data } : { reason: ajv.errorsText(validate.errors) });
});
