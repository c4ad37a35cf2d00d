runtime: nodejs
description: Stops provider downgrades and the accidental deletion of Kubernetes namespaces, workloads and volumes.
