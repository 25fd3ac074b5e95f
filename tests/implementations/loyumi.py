"""A correct reader of Loyumi surfaces."""

import re

from tests.implementations.base import SchemaDriven, require

WIDGETS = "/api/v1/widgets/"


class Loyumi(SchemaDriven):
    contract = "loyumi"
    schema_file = "loyumi-agent-rewards-surface.v1.json"

    def keep_rules(self, surface, context):
        self.hrefs([action["href"] for action in surface["actions"]])
        for component in surface["components"]:
            if component["kind"] == "loyumi.activity":
                for item in component["items"]:
                    self.posted_at(item["postedAt"])

    def posted_at(self, text):
        self.instant(text)

    def hrefs(self, hrefs):
        require(all(map(self.stays_inside, hrefs)), "href leaves the widget API")

    def stays_inside(self, href):
        """The path state of the WHATWG URL parser, for a special scheme."""
        kept = []
        segments = self.segments(self.path_of(self.cleaned(href)))[1:]
        for index, segment in enumerate(segments, 1):
            dots = self.decoded(segment)
            if dots == "..":
                del kept[-1:]
            if dots not in (".", ".."):
                kept.append(segment)
            elif index == len(segments):
                kept.append("")
        return ("/" + "/".join(kept)).startswith(WIDGETS)

    def cleaned(self, href):
        return re.sub("[\t\n\r]", "", href.strip("".join(map(chr, range(0x21)))))

    def path_of(self, href):
        return re.split("[?#]", href)[0]

    def segments(self, path):
        return re.split(r"[/\\]", path)

    def decoded(self, segment):
        return re.sub("%2[eE]", ".", segment)
