#!/bin/sh
# With no Node language host installed, the engine starts a pack through this plugin, in the pack's folder.
exec node "$(node -p 'require.resolve("@pulumi/pulumi/cmd/run-policy-pack")')" "$@"
