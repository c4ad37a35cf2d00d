name: Holdfast
description: Judges a Pulumi preview for lost Kubernetes data, and keeps the report in one comment on the pull request
branding:
  icon: anchor
  color: blue

inputs:
  stack:
    description: The stack to preview
    required: true
  work-dir:
    description: The folder with Pulumi.yaml
    default: .
  config:
    description: The file with levels and settings, relative to work-dir. By default the nearest holdfast.json
  github-token:
    description: The token that writes the comment. If it is empty, there is no comment
    default: ${{ github.token }}

outputs:
  verdict:
    description: pass, block, or error if the change could not be judged
    value: ${{ steps.check.outputs.verdict }}

runs:
  using: composite
  steps:
    # The repository holds no compiled code. A run that is cancelled still needs it, for the next step.
    - name: Build Holdfast
      if: ${{ always() }}
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        npm ci --include=dev --ignore-scripts --no-audit --no-fund
        npm run build -- --noCheck

    - name: Take back the last verdict
      if: ${{ cancelled() }}
      shell: bash
      env:
        INPUT_STACK: ${{ inputs.stack }}
        INPUT_WORK_DIR: ${{ inputs.work-dir }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
      run: exec node "$GITHUB_ACTION_PATH/dist/src/action/main.js" withdraw

    - name: Judge the change
      id: check
      if: ${{ !cancelled() }}
      shell: bash
      env:
        INPUT_STACK: ${{ inputs.stack }}
        INPUT_WORK_DIR: ${{ inputs.work-dir }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
      run: exec node "$GITHUB_ACTION_PATH/dist/src/action/main.js"
