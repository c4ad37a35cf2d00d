#!/bin/sh
# Stands in for the script through which an older CLI starts a Node pack, in the pack's folder.
exec node "$(node -p 'require.resolve("@pulumi/pulumi/cmd/run-policy-pack")')" "$@"
