# It holds only read models, which are rebuilt from the log if it is lost.
apiVersion: v1
kind: Service
metadata: { name: postgres, namespace: suture }
spec:
  selector: { app.kubernetes.io/name: postgres }
  ports: [{ name: postgres, port: 5432 }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: postgres, namespace: suture }
spec:
  serviceName: postgres
  selector: { matchLabels: { app.kubernetes.io/name: postgres } }
  template:
    metadata:
      labels: { app.kubernetes.io/name: postgres }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 70
        runAsGroup: 70
        fsGroup: 70
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: postgres
          image: postgres:17-alpine
          args:
            - --ssl=on
            - --ssl_cert_file=/etc/suture/secrets/postgres.crt
            - --ssl_key_file=/etc/suture/secrets/postgres.key
            - --hba_file=/etc/suture/config/pg_hba.conf
          env:
            - { name: POSTGRES_USER, value: suture }
            - { name: POSTGRES_PASSWORD_FILE, value: /etc/suture/secrets/password }
            - { name: PGDATA, value: /var/lib/postgresql/data/suture }
          ports: [{ name: postgres, containerPort: 5432 }]
          readinessProbe: { exec: { command: [pg_isready, --host=127.0.0.1, --username=suture] } }
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /var/lib/postgresql/data }
            - { name: run, mountPath: /var/run/postgresql }
            - { name: tmp, mountPath: /tmp }
            - { name: config, mountPath: /etc/suture/config, readOnly: true }
            - { name: secrets, mountPath: /etc/suture/secrets, readOnly: true }
      volumes:
        - { name: run, emptyDir: { sizeLimit: 16Mi } }
        - { name: tmp, emptyDir: { sizeLimit: 256Mi } }
        - { name: config, configMap: { name: postgres } }
        - { name: secrets, secret: { secretName: suture-postgres, defaultMode: 288 } }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: 10Gi } }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: postgres, namespace: suture }
spec:
  podSelector: { matchLabels: { app.kubernetes.io/name: postgres } }
  policyTypes: [Ingress]
  ingress:
    - from: [{ podSelector: { matchLabels: { suture/database: 'true' } } }]
      ports: [{ port: 5432 }]
