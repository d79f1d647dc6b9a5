# Watches every container of each node, and serves Prometheus metrics on port 9747. It needs the controller's image (change
# its name below), and a namespace whose Pod Security level is privileged. It has no capability and no access to the API.
#   kubectl apply -n NAMESPACE -f docker/monitoring/daemonset.yaml
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: throttlelab-watch
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: throttlelab-watch
  template:
    metadata:
      labels:
        app.kubernetes.io/name: throttlelab-watch
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9747"
    spec:
      automountServiceAccountToken: false
      # To read how long each container's threads wait for a CPU.
      hostPID: true
      tolerations:
        - operator: Exists
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: watch
          image: registry.example/throttlelab:0.2.0
          args: [watch, --node, --listen=0.0.0.0:9747]
          env:
            - {name: XDG_CACHE_HOME, value: /tmp}
          workingDir: /tmp
          ports:
            - {name: metrics, containerPort: 9747}
          readinessProbe:
            httpGet: {path: /-/healthy, port: metrics}
          # No CPU limit: a sampler that is throttled misses what it measures.
          resources:
            requests:
              cpu: 50m
              memory: 300Mi
            limits:
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: cgroups, mountPath: /sys/fs/cgroup, readOnly: true}
            # Only the names of these links are read. The logs that they lead to are not mounted.
            - {name: names, mountPath: /var/log/containers, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: cgroups
          hostPath: {path: /sys/fs/cgroup}
        - name: names
          hostPath: {path: /var/log/containers}
        - name: tmp
          emptyDir: {sizeLimit: 200Mi}
