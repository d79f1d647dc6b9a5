# Runs a plan every night from inside the cluster, and keeps the runs on a volume. It needs role.yaml, both images
# (change their names below), and the plan:
#   kubectl create configmap throttlelab-plan -n NAMESPACE --from-file=plan.yaml=PLAN
#   kubectl apply -n NAMESPACE -f docker/cronjob.yaml
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: throttlelab-runs
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 5Gi
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: throttlelab
spec:
  schedule: "0 2 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # A missed goal fails the Job, and running again would only hide it.
      backoffLimit: 0
      activeDeadlineSeconds: 43200
      template:
        spec:
          serviceAccountName: throttlelab
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            fsGroup: 65532
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: controller
              image: registry.example/throttlelab:0.2.0
              args:
                - run
                - /plan/plan.yaml
                - --runtime=kubernetes
                - --agent-image=registry.example/throttlelab-agent:0.2.0
                - --label=trigger=nightly
              # Runs go to runs/NAME/TIMESTAMP under this folder.
              workingDir: /data
              resources:
                requests:
                  cpu: 100m
                  memory: 512Mi
                limits:
                  memory: 1Gi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop: [ALL]
              volumeMounts:
                - {name: plan, mountPath: /plan, readOnly: true}
                - {name: runs, mountPath: /data}
          volumes:
            - name: plan
              configMap:
                name: throttlelab-plan
            - name: runs
              persistentVolumeClaim:
                claimName: throttlelab-runs
