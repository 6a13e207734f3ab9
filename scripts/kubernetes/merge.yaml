# Joins what shards.yaml made into /data/study and writes its report, or names the
# shards that are missing.
apiVersion: batch/v1
kind: Job
metadata:
  name: scoria-merge
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 65534, fsGroup: 65534}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: scoria-data}
      containers:
        - name: scoria
          image: scoria:local
          workingDir: /data
          volumeMounts:
            - {name: data, mountPath: /data}
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {cpu: "2", memory: 2Gi}
          envFrom:
            - configMapRef: {name: scoria-study}
          command: [sh, -ec]
          args:
            - |
              eval "set -- $STUDY"
              scoria merge study.parts/*-of-"$SHARDS" --out study -- "$@"
              scoria report study
