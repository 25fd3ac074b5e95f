name: Schema conformance
description: Check an implementation against a JSON Schema contract, or against a published suite.
branding:
  icon: check-circle
  color: green

inputs:
  target:
    description: The implementation, such as cmd:./adapter or answers:answers.jsonl. One a line.
    required: true
  suite:
    description: The folder of a published suite. Give this or `contract`.
    default: ""
  contract:
    description: A schema file, a contract's folder or a built-in name.
    default: ""
  report-dir:
    description: Where the report files go.
    default: reports
  args:
    description: Further flags, quoted as for a POSIX shell. Nothing in them is expanded.
    default: ""

outputs:
  status:
    description: 0 if all holds, 1 on a violation, 2 on bad input and 3 with no verdict.
    value: ${{ steps.check.outputs.status }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        # The job's own Python stays on the PATH, where a python: target has its packages.
        update-environment: false
    - name: Install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/conformance"
        "$RUNNER_TEMP/conformance/bin/python" -m pip install --quiet \
          --constraint "$GITHUB_ACTION_PATH/requirements.lock" "$GITHUB_ACTION_PATH"
    - id: check
      name: Check
      shell: bash
      env:
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_SUITE: ${{ inputs.suite }}
        INPUT_CONTRACT: ${{ inputs.contract }}
        INPUT_REPORT_DIR: ${{ inputs.report-dir }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        "$RUNNER_TEMP/conformance/bin/python" "$GITHUB_ACTION_PATH/scripts/action.py"
