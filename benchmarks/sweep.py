"""The sweep beside `schemathesis run`, on the four contracts: mistakes caught, time and memory."""

import json
import tempfile
from pathlib import Path

from benchmarks._measure import CONFORMANCE, cost, table
from benchmarks._peers import random_valid, schemathesis_run
from benchmarks._yardstick import KILLABLE, exposed, firm_texts, mutants


def main() -> None:
    rows, ours_cpu, peer_cpu = [], 0.0, 0.0
    with tempfile.TemporaryDirectory() as folder:
        for name, schema in mutants.seeds().items():
            file = Path(folder, f"{name}.json")
            file.write_text(json.dumps(schema))
            killable = set(KILLABLE[name])
            # Timed with its rules and every entry point; scored as a bare schema, like the peers.
            ours = cost([*CONFORMANCE, "generate", name])
            bare = cost([*CONFORMANCE, "generate", file])
            peer = schemathesis_run(schema)
            second = random_valid("hypothesis-jsonschema", file, 100)
            for tool, spent, texts in (
                ("conformance", ours, firm_texts(bare.output)),
                ("schemathesis", peer, peer.output.splitlines()),
                ("hypothesis-jsonschema", second, second.output.splitlines()),
            ):
                caught = f"{len(exposed(schema, texts, killable))} of {len(killable)}"
                cases = len(spent.output.splitlines())
                speed = f"{spent.cpu:.1f}", f"{cases / spent.cpu:,.0f}", f"{spent.megabytes:.0f}"
                rows.append((name, tool, caught, f"{cases:,}", *speed))
            ours_cpu, peer_cpu = ours_cpu + ours.cpu, peer_cpu + peer.cpu
    heads = ("Contract", "Tool", "Mistakes caught", "Cases", "CPU s", "Cases/CPU s", "Peak MB")
    table("The sweep", heads, rows)
    print(f"\nCPU time, as a share of schemathesis's: {ours_cpu / peer_cpu:.2f}")


if __name__ == "__main__":
    main()
