name: shaderpact guard
description: Proves that shaders agree with the host, and shows each finding on its line of a pull request.

inputs:
  wheel:
    description: The path or URL of a wheel of the guard. Without one, the action builds it with Rust, and caches it.
    default: ""
  config:
    description: The path of guard.toml.
    default: guard.toml
  arguments:
    description: Further arguments of `guard check`, one on each line.
    default: ""

runs:
  using: composite
  steps:
    - id: sources
      if: inputs.wheel == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/ci/action" key
    - if: inputs.wheel == ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/shaderpact
        key: shaderpact-${{ runner.os }}-${{ runner.arch }}-${{ steps.sources.outputs.key }}
    - shell: bash
      env:
        WHEEL: ${{ inputs.wheel }}
      run: bash "$GITHUB_ACTION_PATH/ci/action" install
    - shell: bash
      env:
        CONFIG: ${{ inputs.config }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: bash "$GITHUB_ACTION_PATH/ci/action" check
