# A restore applies what is labelled suture/first before the rest.
apiVersion: v1
kind: Service
metadata: { name: nats, namespace: suture, labels: { suture/first: 'true' } }
spec:
  clusterIP: None
  # The servers must find each other before any is ready.
  publishNotReadyAddresses: true
  selector: { app.kubernetes.io/name: nats }
  ports:
    - { name: client, port: 4222 }
    - { name: cluster, port: 6222 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: nats, namespace: suture, labels: { suture/first: 'true' } }
spec:
  serviceName: nats
  replicas: 3
  podManagementPolicy: Parallel
  selector: { matchLabels: { app.kubernetes.io/name: nats } }
  template:
    metadata:
      labels: { app.kubernetes.io/name: nats }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: DoNotSchedule
          labelSelector: { matchLabels: { app.kubernetes.io/name: nats } }
      containers:
        - name: nats
          image: nats:2.15.3-alpine
          workingDir: /nats
          command: [nats-server, --config, config/nats.conf]
          env:
            - { name: NATS_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
            - { name: NATS_LISTEN, value: '4222' }
            - { name: NATS_MONITOR, value: '8222' }
            - { name: NATS_CLUSTER_LISTEN, value: '6222' }
            - name: NATS_ROUTES
              value: '["tls://nats-0.nats:6222", "tls://nats-1.nats:6222", "tls://nats-2.nats:6222"]'
            - { name: GOMEMLIMIT, value: 1600MiB }
          ports:
            - { name: client, containerPort: 4222 }
            - { name: cluster, containerPort: 6222 }
            - { name: monitor, containerPort: 8222 }
          # A rollout waits until a server's streams have caught up.
          startupProbe: { httpGet: { path: /healthz, port: monitor }, periodSeconds: 5, failureThreshold: 180 }
          readinessProbe: { httpGet: { path: '/healthz?js-server-only=true', port: monitor }, timeoutSeconds: 5 }
          livenessProbe: { httpGet: { path: '/healthz?js-enabled-only=true', port: monitor }, timeoutSeconds: 5 }
          lifecycle:
            preStop: { exec: { command: [nats-server, --signal, ldm=1] } }
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /nats/data }
            - { name: config, mountPath: /nats/config, readOnly: true }
            - { name: secrets, mountPath: /nats/secrets, readOnly: true }
      volumes:
        - { name: config, configMap: { name: nats } }
        - { name: secrets, secret: { secretName: suture-nats, defaultMode: 288 } }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: 50Gi } }
