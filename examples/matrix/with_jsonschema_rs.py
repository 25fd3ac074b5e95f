import jsonschema_rs
from stdlib_json import JsonAdapter


class Adapter(JsonAdapter):
    library = "jsonschema-rs"

    def compile(self, schema: dict):
        validator = jsonschema_rs.validator_for(schema)

        def validate(document: object) -> object:
            validator.validate(document)
            return document

        return validate
