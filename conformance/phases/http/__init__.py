"""The phases for services that speak HTTP."""
