# A sweep in shards, one for each pod. The claim scoria-data must be ReadWriteMany,
# and hold the inputs. When the Job is complete, apply merge.yaml.
apiVersion: v1
kind: ConfigMap
metadata:
  name: scoria-study # merge.yaml reads it too, so that it joins only this study's shards
data:
  STUDY: sweep --fleet nodes.csv --trace jobs.csv --vary binpack.weight=0..20
  SHARDS: "4"
---
apiVersion: batch/v1
kind: Job
metadata:
  name: scoria-shards
spec:
  completionMode: Indexed
  completions: 4 # the same as SHARDS above
  parallelism: 4
  backoffLimitPerIndex: 2 # a new pod resumes where the last one stopped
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
              shard=$((JOB_COMPLETION_INDEX + 1))
              eval "set -- $STUDY"
              exec scoria "$@" --shard "$shard/$SHARDS" --out "study.parts/$shard-of-$SHARDS" --force
