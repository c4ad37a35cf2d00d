runtime:
  name: nodejs
  options:
    # Without this, every machine that runs an enforced pack installs its devDependencies too.
    production: true
description: Stops provider downgrades and the accidental deletion of Kubernetes namespaces, workloads and volumes.
# CLIs before 3.219 ignore this line.
requiredPulumiVersion: ">=3.180.0"
