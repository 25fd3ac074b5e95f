"""What schemathesis and hypothesis-jsonschema generate for a schema file.

As a program, `python -m benchmarks._peers PEER FILE COUNT` prints random valid documents.
"""

import json
import os
import sys
import tempfile
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from benchmarks._measure import Cost, cost

_PATIENCE = 30  # CPU seconds for one peer on one schema


def openapi(*schemas: Any) -> dict[str, Any]:
    paths = {}
    for number, schema in enumerate(schemas):
        body = {"required": True, "content": {"application/json": {"schema": schema}}}
        operation = {"requestBody": body, "responses": {"default": {"description": "any"}}}
        paths[f"/{number}"] = {"post": operation}
    return {"openapi": "3.1.0", "info": {"title": "peer", "version": "1"}, "paths": paths}


def schemathesis_run(*schemas: Any) -> Cost:
    """All phases, 100 examples of each. The output is the bodies that it sent, one a line."""
    bodies: list[bytes] = []

    class Recorder(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self) -> None:
            bodies.append(self.rfile.read(int(self.headers.get("Content-Length", 0))))
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_: object) -> None:
            pass

    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as server,
        tempfile.TemporaryDirectory() as folder,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        spec = Path(folder, "openapi.json")
        spec.write_text(json.dumps(openapi(*schemas)))
        command = [Path(sys.executable).with_name("schemathesis"), "run", spec, "--seed=1"]
        command += [f"--url=http://127.0.0.1:{server.server_port}", "--max-examples=100"]
        spent = cost(
            [
                *command,
                "--checks=not_a_server_error",
                "--suppress-health-check=all",
                "--continue-on-failure",
            ]
        )
        server.shutdown()
    return replace(spent, output=b"\n".join(bodies))


def random_valid(peer: str, file: Path, count: int) -> Cost:
    return cost([sys.executable, "-m", "benchmarks._peers", peer, file, count])


def _strategy(peer: str, schema: Any) -> Any:
    if peer == "hypothesis-jsonschema":
        from hypothesis_jsonschema import from_schema

        return from_schema(schema)
    import schemathesis

    operation = schemathesis.openapi.from_dict(openapi(schema))["/0"]["POST"]
    return operation.as_strategy().map(lambda case: case.body)


def _print_examples(peer: str, file: str, count: str) -> None:
    import hypothesis

    @hypothesis.seed(1)
    @hypothesis.settings(
        max_examples=int(count),
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(_strategy(peer, json.loads(Path(file).read_text())))
    def show(document: Any) -> None:
        print(json.dumps(document))
        if time.process_time() > _PATIENCE:
            sys.stdout.flush()
            os._exit(0)  # Hypothesis would catch anything milder

    show()


if __name__ == "__main__":
    _print_examples(*sys.argv[1:])
