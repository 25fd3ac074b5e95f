"""A correct reader of Velox responses."""

from tests.implementations.base import SchemaDriven, require


class Velox(SchemaDriven):
    contract = "velox#/$defs/Response"
    schema_file = "velox-envelope.schema.json"
    details = ((-32013, "httpStatus"), (-32011, "path"), (-32014, "retryAfterSec"))

    def keep_rules(self, response, context):
        require(self.is_one(self.has_result(response), "error" in response), "result or error")
        if error := response.get("error"):
            for code, name in self.details:
                require(error["code"] != code or self.has_detail(error, name), f"no data.{name}")

    def is_one(self, has_result, has_error):
        return has_result != has_error

    def has_result(self, response):
        return "result" in response

    def has_detail(self, error, name):
        return name in (error.get("data") or {})
