image: depot:1
workers: 1
claim: true
claimName: files
storageClass: ""
# The claim's helm.sh/resource-policy, helm.sh/hook and helm.sh/hook-delete-policy.
policy: ""
hook: ""
hookPolicy: ""
database: false
replicas: 1
# What becomes of the database's claims when it is deleted or scaled down.
retention: Retain
# The Service's type, if there is to be one.
service: ""
space: false
crd: false
# A claim that only a first install has: "unless-found" or "on-install".
unsteady: ""
password: ""
cache:
  enabled: false
# More objects, each as the text of a template.
extra: []
