name: throttlelab
description: Runs a plan, puts its report in the job's summary, keeps the run as an artifact, and fails as the run does.
inputs:
  plan:
    description: The plan's file.
    required: true
  options:
    description: More options for `throttlelab run`, one to a line, such as --profile or --set=load.rate=100.
    default: ''
  artifact:
    description: The artifact's name, which must be unique within the workflow's run.
    default: throttlelab
outputs:
  run:
    description: The run's folder, which also has junit.xml, metrics.txt (OpenMetrics) and bencher.json.
    value: ${{ steps.measure.outputs.run }}
  exit-code:
    description: 0 for a pass, 1 for a regression or a missed goal, 2 for a bad plan, 3 if it could not measure.
    value: ${{ steps.measure.outputs.exit-code }}
runs:
  using: composite
  steps:
    - id: measure
      shell: bash
      env:
        PLAN: ${{ inputs.plan }}
        OPTIONS: ${{ inputs.options }}
      run: '"$GITHUB_ACTION_PATH/measure"'
    - if: ${{ !cancelled() && steps.measure.outputs.run != '' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.measure.outputs.run }}
