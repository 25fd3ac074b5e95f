"""What a description promises beyond shapes. Each is checked only where it is declared."""

from contextlib import suppress

from conformance.openapi.encoding import UnsendableError
from conformance.phases.api.hearing import Hearing
from conformance.phases.api.promises.deletion import delete_twice
from conformance.phases.api.promises.filters import check_filters
from conformance.phases.api.promises.keys import check_key
from conformance.phases.api.promises.pages import check_pages
from conformance.phases.api.promises.tags import check_stale_tag
from conformance.phases.api.promises.trial import Trial
from conformance.targets.api.driver import Driver
from conformance.targets.api.endpoints import Endpoint

_CHECKS = (check_stale_tag, check_key, check_pages, check_filters, delete_twice)


def check_promises(driver: Driver, hearing: Hearing, endpoint: Endpoint) -> None:
    for check in _CHECKS:
        trial = Trial(driver, hearing, endpoint)
        try:
            check(trial)
        except UnsendableError:
            trial.gap("a promise of its description could not be tried")
        with suppress(UnsendableError):
            trial.clean_up()
