"""Velox clients that break one rule of a response."""

from tests.implementations.registry import faulty
from tests.implementations.velox import Velox


@faulty("rules")
class NullResultIsAbsent(Velox):
    def has_result(self, response):
        return response.get("result") is not None


@faulty("rules", also=("validation",), findings=3)
class FalsyResultIsAbsent(Velox):
    def has_result(self, response):
        return bool(response.get("result")) or response.get("result", 0) is None


@faulty("rules")
class TakesBothResultAndError(Velox):
    def is_one(self, has_result, has_error):
        return has_result or has_error


@faulty("rules")
class TakesNeitherResultNorError(Velox):
    def is_one(self, has_result, has_error):
        return not (has_result and has_error)


@faulty("rules")
class ForgetsHttpStatus(Velox):
    details = Velox.details[1:]


@faulty("rules")
class ForgetsPath(Velox):
    details = Velox.details[::2]


@faulty("rules")
class ForgetsRetryAfter(Velox):
    details = Velox.details[:2]


@faulty("rules")
class AnyDetailWillDo(Velox):
    def has_detail(self, error, name):
        return bool(error.get("data"))


@faulty("rules")
class ChecksDetailsOnlyWhenThereIsData(Velox):
    def has_detail(self, error, name):
        return error.get("data") is None or super().has_detail(error, name)


@faulty("rules")
class NullDetailIsAbsent(Velox):
    def has_detail(self, error, name):
        return (error.get("data") or {}).get(name) is not None
