"""Published suites: a contract's cases as a folder of plain data, and runs of such a folder."""
