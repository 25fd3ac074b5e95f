import json
import re


def parse(text):
    if not re.match("^[a-z]+$", json.loads(text)["name"]):
        raise ValueError("name")
