name: locktrace
description: Check the logs of a lock or a mutual-exclusion algorithm, and annotate the lines that show a fault.
branding:
  icon: lock
  color: blue

inputs:
  logs:
    description: Files, folders or archives, one a line. Patterns such as traces/* are expanded.
    required: true
  each:
    description: Take each of the logs as a trace of its own.
    default: 'false'
  options:
    description: More options for locktrace check, between spaces, such as "--algorithm lamport --ending complete".
    default: ''
  fail-on-inconclusive:
    description: Fail the step if the logs cannot settle the verdict.
    default: 'true'

outputs:
  verdict:
    description: pass, fail, inconclusive or error
    value: ${{ steps.check.outputs.verdict }}

runs:
  using: composite
  steps:
    - id: check
      shell: bash
      # Inputs reach the script as variables, so that none is read as code.
      env:
        LOGS: ${{ inputs.logs }}
        EACH: ${{ inputs.each }}
        OPTIONS: ${{ inputs.options }}
        FAIL_ON_INCONCLUSIVE: ${{ inputs.fail-on-inconclusive }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
