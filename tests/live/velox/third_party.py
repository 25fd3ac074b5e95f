"""A native messaging host whose JSON-RPC is all that of the library `json-rpc`."""

import struct
import sys

from jsonrpc import Dispatcher, JSONRPCResponseManager

METHODS = Dispatcher({"ping": lambda *args, **kwargs: "pong"})


def reply_to(text):
    response = JSONRPCResponseManager.handle(text, METHODS)
    return response and response.json


if __name__ == "__main__":
    while prefix := sys.stdin.buffer.read(4):
        text = sys.stdin.buffer.read(*struct.unpack("=I", prefix)).decode()
        if reply := reply_to(text):
            sys.stdout.buffer.write(struct.pack("=I", len(reply.encode())) + reply.encode())
            sys.stdout.buffer.flush()
