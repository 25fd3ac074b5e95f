"""A target that accepts the texts that begin with "ok", with the one fault named in its argument.

Some texts set off a fault of their own: "die", "hang", "nap", and "say LINE".
"""

import json
import os
import signal
import subprocess
import sys
import time

FAULT = sys.argv[1]
HELLO = sys.argv[2] if len(sys.argv) > 2 else '{"name": "fake", "version": "1"}'
output = os.fdopen(1, "wb", buffering=1 << 20)


def write(line, flush=True):
    output.write(line if isinstance(line, bytes) else line.encode() + b"\n")
    if flush:
        output.flush()


def note_process(pid):
    with open(os.environ["PID_FILE"], "a") as file:  # noqa: PTH123 (pathlib is slow to import)
        print(pid, file=file)


def batches():
    """All the lines that have come so far, as an event loop would get them."""
    rest = b""
    while chunk := os.read(0, 1 << 20):
        *lines, rest = (rest + chunk).split(b"\n")
        yield [json.loads(line.decode("ascii")) for line in lines]


def greet():
    if FAULT == "banner":
        write("Starting server v1.0")
    if FAULT == "json-log":
        write('{"level": "info"}')
    write(HELLO, flush=FAULT != "never-flushes")
    if FAULT == "stops-reading":
        time.sleep(600)
    if FAULT == "only-greets":
        sys.exit(0)


def check(request):
    number, text = request["id"], request["text"]
    if text == "die":
        print("it broke", file=sys.stderr)
        os._exit(7)
    if text == "hang" or (FAULT == "hangs-midway" and number == 3):
        time.sleep(600)
    if text == "nap":
        time.sleep(0.04)
    if text.startswith("say "):
        return text[4:].replace("ID", str(number))
    if FAULT == "exits-midway" and number == 40:
        os._exit(0)
    if FAULT == "floods-stderr":
        sys.stderr.write("noise\n" * 200_000)
    if FAULT == "invalid-utf8":
        return b'{"id": 1, "accepted": false, "reason": "caf\xe9"}\n'
    if FAULT == "no-newline":
        return b'{"id": 1, "accepted": true}'
    if FAULT == "fatal-on-stdout":
        write("\nFatal error: out of cheese")
        os._exit(255)
    if FAULT == "closes-stdout":
        os.close(1)
        time.sleep(600)
    while FAULT == "endless-line":
        write(b"x" * 65536)
    while FAULT == "drips":
        write(b" ")
        time.sleep(0.01)
    accepted = text.startswith("ok")
    if FAULT == "at-random":
        import random

        accepted = random.Random(number).random() < 0.5
    return json.dumps({"id": number, "accepted": accepted, "request": request})


note_process(os.getpid())
if FAULT == "cannot-start":
    sys.exit("noise\n" * 100_000 + "no licence key")
if FAULT == "never-reads":
    time.sleep(600)
if FAULT == "ignores-sigterm":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
if FAULT == "leaves-children":
    for detached in (False, True):
        note_process(subprocess.Popen(["sleep", "600"], start_new_session=detached).pid)

for requests in batches():
    if requests and requests[0]["op"] == "hello":
        greet()
        continue
    for request in reversed(requests) if FAULT == "out-of-order" else requests:
        for _ in range(2 if FAULT == "twice" else 1):
            write(check(request), flush=FAULT not in ("buffers", "flushes-only-hello"))
    if FAULT == "buffers":
        output.flush()
output.flush()
if FAULT == "ignores-sigterm":
    time.sleep(600)
