# All that a run needs, in the namespace where its pods go:
#   kubectl apply -n NAMESPACE -f docker/role.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: throttlelab
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: throttlelab
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, delete, get, list, watch]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  # Changes a target's CPU limit in place.
  - apiGroups: [""]
    resources: [pods/resize]
    verbs: [patch]
  # A forward is a WebSocket, which starts as a GET; newer servers ask for create as well.
  - apiGroups: [""]
    resources: [pods/portforward]
    verbs: [create, get]
  # Secrets are never read back, and go when the pod or Job that owns them does.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create, delete, list, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: throttlelab
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: throttlelab
subjects:
  - kind: ServiceAccount
    name: throttlelab
