# Copy to .github/workflows/. It expects a conformance.toml that names the contracts and the target.
name: Conformance

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install -r requirements-dev.txt # which names this suite
      # Build your implementation here.
      - name: Send this shard's cases
        continue-on-error: true # the merge gives the verdict, and fails if a shard is missing
        run: >-
          env -u GITHUB_ACTIONS -u GITHUB_STEP_SUMMARY
          conformance run --shard ${{ matrix.shard }}/${{ strategy.job-total }}
          --seed ${{ github.run_id }} --report-dir reports
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: reports/shard-*.json
          if-no-files-found: error
          overwrite: true

  verdict:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install -r requirements-dev.txt # which names this suite
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - name: Merge, annotate and write the summary
        run: conformance merge shards --report-dir reports
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: conformance-report
          path: reports
          overwrite: true
