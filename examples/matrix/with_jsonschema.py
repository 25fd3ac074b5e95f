from jsonschema.validators import validator_for
from stdlib_json import JsonAdapter


class Adapter(JsonAdapter):
    library = "jsonschema"

    def compile(self, schema: dict):
        validator = validator_for(schema)(schema)

        def validate(document: object) -> object:
            for error in validator.iter_errors(document):
                raise ValueError(error.message)
            return document

        return validate
