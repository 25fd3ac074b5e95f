"""The code that datamodel-code-generator and quicktype make from three schemas of SchemaStore.

python -m benchmarks.generated_code [SCHEMA ...]
"""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks._measure import SHARED, table
from benchmarks._sdks import HOME, TOLERATE, environment, node_project, run

SCHEMAS = ("openweather.current", "codex-plugin-manifest", "dotnet-releases-index")


def pydantic(schema: Path) -> list[object]:
    folder = environment("datamodel-code-generator==0.117.0", "pydantic[email]==2.14.4")
    module = folder / "models.py"
    generate = [folder / "bin" / "datamodel-codegen", "--input", schema, "--output", module]
    generate += ["--input-file-type=jsonschema", "--output-model-type=pydantic_v2.BaseModel"]
    subprocess.run([*generate, "--class-name=Root", "--formatters=builtin"], check=True)
    return [f"--target=python:{module}:Root", "--python", folder]


def zod(schema: Path) -> list[object]:
    folder = node_project("quicktype@26.0.0", "zod@4.6.7", "esbuild@0.28.2")
    tools, source = folder / "node_modules" / ".bin", folder / "models.ts"
    generate = [tools / "quicktype", "--src-lang=schema", "--lang=typescript-zod", schema]
    subprocess.run([*generate, "--top-level=Root", "--out", source], check=True)
    module = source.with_suffix(".mjs")
    subprocess.run(
        [tools / "esbuild", source, f"--outfile={module}", "--log-level=error"], check=True
    )
    return [f"--target=node:{module}:RootSchema"]


GENERATORS = {"datamodel-code-generator": pydantic, "quicktype": zod}


def rows() -> Iterator[list[object]]:
    for name in sys.argv[1:] or SCHEMAS:
        schema = SHARED / "schemastore" / f"{name}.json"
        for generator, target in GENERATORS.items():
            outcome = run(f"{name}-{generator}", schema, *target(schema), TOLERATE)
            yield [name, generator, outcome.cases, f"{outcome.cpu:.0f}", outcome.codes]


if __name__ == "__main__":
    table("Generated code", ["Schema", "Generator", "Cases", "CPU s", "Causes"], rows())
    print(f"\nThe reports are in {HOME / 'reports'}.")
