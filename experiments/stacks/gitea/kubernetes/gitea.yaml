# Gitea with its proxy as a sidecar. The database shares the pod too, so that this runs on a cluster without DNS.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gitea
spec:
  replicas: 1
  selector:
    matchLabels: {app: gitea}
  template:
    metadata:
      labels: {app: gitea}
    spec:
      terminationGracePeriodSeconds: 5
      hostAliases:
        - {ip: 127.0.0.1, hostnames: [gitea, db]}
      containers:
        - name: gitea
          image: throttlelab-gitea-app
          imagePullPolicy: IfNotPresent
          readinessProbe:
            httpGet: {path: /api/healthz, port: 3000}
            periodSeconds: 2
            timeoutSeconds: 10
          resources:
            requests: {cpu: 100m}
            limits: {cpu: 1500m, memory: 1Gi}
        - name: proxy
          image: throttlelab-gitea-proxy
          imagePullPolicy: IfNotPresent
          ports:
            - {name: http, containerPort: 8080}
          resources:
            requests: {cpu: 10m}
            limits: {cpu: 500m, memory: 128Mi}
        - name: db
          image: throttlelab-gitea-db
          imagePullPolicy: IfNotPresent
          resources:
            requests: {cpu: 50m}
            limits: {cpu: 1, memory: 512Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: gitea
spec:
  selector: {app: gitea}
  ports:
    - {name: http, port: 80, targetPort: http}
