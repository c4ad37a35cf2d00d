# A lock in the cluster itself, for deletions that no policy pack sees. It needs Kubernetes 1.30 or later.
#
#   kubectl apply -f cluster-lock.yaml
#   kubectl label namespace shop holdfast/lock=true
#
# Holdfast knows it by its name, so keep that. docs/tasks.md says what it stops, and what it does not.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: holdfast-lock
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - operations: [DELETE]
        apiGroups: [""]
        apiVersions: ["*"]
        resources: [namespaces, persistentvolumeclaims, persistentvolumes]
      - operations: [DELETE]
        apiGroups: [apiextensions.k8s.io]
        apiVersions: ["*"]
        resources: [customresourcedefinitions]
  variables:
    - name: own
      expression: "oldObject.metadata.?labels[?'holdfast/lock'].orValue('')"
    - name: isClaim
      expression: "request.resource.resource == 'persistentvolumeclaims'"
    - name: inLockedNamespace
      expression: "variables.isClaim && namespaceObject.metadata.?labels[?'holdfast/lock'].orValue('') == 'true'"
    # A StatefulSet that scales down makes a pod the owner of its claim too. Only an ephemeral claim is named POD-VOLUME.
    - name: isEphemeral
      expression: >-
        variables.isClaim && oldObject.metadata.?ownerReferences.orValue([]).exists(owner,
        owner.apiVersion == 'v1' && owner.kind == 'Pod' && oldObject.metadata.name.startsWith(owner.name + '-'))
    - name: isLocked
      expression: >-
        !variables.isEphemeral && (variables.own == 'true' || (variables.own != 'false' && variables.inLockedNamespace))
  validations:
    - expression: "!variables.isLocked"
      reason: Forbidden
      messageExpression: >-
        request.kind.kind + ' ' + oldObject.metadata.name + ' is locked by the label holdfast/lock=true' +
        (variables.own == 'true' ? '' : ' on its namespace') + '. To unlock it: kubectl label ' +
        request.resource.resource + ' ' + oldObject.metadata.name +
        (variables.isClaim ? ' --namespace ' + oldObject.metadata.namespace : '') + ' holdfast/lock=false --overwrite'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: holdfast-lock
spec:
  policyName: holdfast-lock
  validationActions: [Deny]
