"""Reference servers, to try a client or the suite against."""
