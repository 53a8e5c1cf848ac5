# Eight shards as an indexed Job. This example is untested.
# It needs an image that has permgen, and a ReadWriteMany volume that holds words.txt.
apiVersion: batch/v1
kind: Job
metadata:
  name: permgen
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  backoffLimit: 32
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: permgen
          image: YOUR-IMAGE-WITH-PERMGEN
          workingDir: /data
          command:
            - sh
            - -c
            # Kubernetes counts from 0, and shards from 1.
            - exec permgen words.txt --shard=$(expr "$JOB_COMPLETION_INDEX" + 1)/8 --resume -o 'out-{n}.zst'
          resources:
            limits:
              nvidia.com/gpu: 1
              memory: 1Gi
          volumeMounts:
            - name: data
              mountPath: /data
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: permgen-data
