"""The names of `document.differences`, until their last importers have moved."""

from conformance.document.differences import Difference as Difference
from conformance.document.differences import differences as differences
from conformance.document.differences import place_of as place_of
