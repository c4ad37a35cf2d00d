# The project that `npm start` deploys and then tries to break.
name: shop
description: A namespace with a web Deployment and a volume claim
runtime: yaml

config:
  kubeconfig:
    type: string
    secret: true

variables:
  # The demo's cluster has no nodes, so nothing in it ever becomes ready.
  annotations:
    pulumi.com/skipAwait: "true"

resources:
  cluster:
    type: pulumi:providers:kubernetes
    properties:
      kubeconfig: ${kubeconfig}
    options:
      version: 4.25.0

  shop:
    type: kubernetes:core/v1:Namespace
    properties:
      metadata:
        name: shop
    options:
      provider: ${cluster}
      version: 4.25.0

  uploads:
    type: kubernetes:core/v1:PersistentVolumeClaim
    properties:
      metadata:
        name: uploads
        namespace: ${shop.metadata.name}
        annotations: ${annotations}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 1Gi
    options:
      provider: ${cluster}
      version: 4.25.0

  web:
    type: kubernetes:apps/v1:Deployment
    properties:
      metadata:
        name: web
        namespace: ${shop.metadata.name}
        annotations: ${annotations}
      spec:
        selector:
          matchLabels:
            app: web
        template:
          metadata:
            labels:
              app: web
          spec:
            containers:
              - name: web
                image: nginx:1.27
    options:
      provider: ${cluster}
      version: 4.25.0
