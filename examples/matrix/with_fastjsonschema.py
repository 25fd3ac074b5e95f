import fastjsonschema
from stdlib_json import JsonAdapter


class Adapter(JsonAdapter):
    library = "fastjsonschema"

    def compile(self, schema: dict):
        return fastjsonschema.compile(schema)
