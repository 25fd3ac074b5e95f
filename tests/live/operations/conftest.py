from tests.live.http.conftest import folder, short_outages

__all__ = ["folder", "short_outages"]
