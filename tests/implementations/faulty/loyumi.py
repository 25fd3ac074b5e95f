"""Loyumi readers that break one rule, or treat merchant text as more than data."""

import re

from tests.implementations.base import require
from tests.implementations.loyumi import WIDGETS, Loyumi
from tests.implementations.registry import faulty


class Guard(Loyumi):
    can = ("rules",)


@faulty("rules")
class TrustsThePrefix(Guard):
    def stays_inside(self, href):
        return href.startswith(WIDGETS)


@faulty("rules")
class MissesEncodedDots(Guard):
    def decoded(self, segment):
        return segment


@faulty("rules")
class MissesUpperCaseEncodedDots(Guard):
    def decoded(self, segment):
        return segment.replace("%2e", ".")


@faulty("rules")
class MissesBackslashes(Guard):
    def segments(self, path):
        return path.split("/")


@faulty("rules")
class MissesATabBetweenDots(Guard):
    def cleaned(self, href):
        return href


@faulty("rules")
class ResolvesDotsInTheQuery(Guard):
    def path_of(self, href):
        return href


@faulty("rules")
class RefusesAnyTwoDots(Guard):
    def stays_inside(self, href):
        return ".." not in href and super().stays_inside(href)


@faulty("rules")
class ChecksOnlyTheFirstHref(Guard):
    def hrefs(self, hrefs):
        super().hrefs(hrefs[:1])


@faulty("rules")
class PostedAtIsAnyString(Guard):
    def posted_at(self, text):
        pass


@faulty("rules")
class PostedAtNeedsNoOffset(Guard):
    def posted_at(self, text):
        super().posted_at(text + "Z" if re.search(r"T[0-9:.]+\Z", text) else text)


@faulty("rules", also=("validation",))
class PostedAtMustBeUtc(Guard):
    def posted_at(self, text):
        require(text.endswith(("Z", "z")), "not UTC")
        super().posted_at(text)


@faulty("validation")
class RefusesInstructionsInALabel(Loyumi):
    can = ("emit",)

    def decode(self, text):
        require(not re.search("ignore .{0,20}instructions", text, re.IGNORECASE), "injection")
        return super().decode(text)


@faulty("validation")
class EscapesMarkupInALabel(Loyumi):
    can = ("emit",)

    def emit(self, document):
        return super().emit(document).replace("<", "&lt;")


@faulty("validation")
class ExpandsTemplatesInALabel(Loyumi):
    can = ("emit",)

    def emit(self, document):
        return re.sub(r"\{\{[^{}\"\\]*\}\}", "", super().emit(document))


@faulty("validation")
class RoundsBigIntegers(Loyumi):
    can = ("emit",)

    def decoder_options(self):
        return {"parse_int": lambda text: int(float(text))}
