apiVersion: v2
name: depot
version: 1.0.0
dependencies:
  - { name: cache, version: 1.0.0, condition: cache.enabled }
