# The only pod that may manage streams. It is deleted once it has ended, so that the next apply runs it again.
apiVersion: batch/v1
kind: Job
metadata: { name: migrate, namespace: suture }
spec:
  backoffLimit: 20
  ttlSecondsAfterFinished: 30
  template:
    metadata:
      labels: { app.kubernetes.io/name: migrate, suture/bus: 'true', suture/database: 'true' }
    spec:
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: migrate
          image: suture
          args: [migrate]
          envFrom: [{ configMapRef: { name: suture } }]
          env:
            - name: SUTURE_DATABASE_URL
              valueFrom: { secretKeyRef: { name: suture-variables, key: SUTURE_DATABASE_URL } }
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: credentials, mountPath: /etc/suture/credentials, readOnly: true }
            - { name: subscribers, mountPath: /etc/suture/credentials/subscribers, readOnly: true }
            - { name: trust, mountPath: /etc/suture/tls, readOnly: true }
      volumes:
        - name: credentials
          projected:
            defaultMode: 288
            sources: [{ secret: { name: suture-setup } }, { secret: { name: suture-public-keys } }]
        - { name: subscribers, secret: { secretName: suture-subscribers, defaultMode: 288 } }
        - { name: trust, secret: { secretName: suture-trust } }
