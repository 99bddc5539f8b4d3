# Written by `npm run generate`, from scripts/generate/kubernetes.js.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: suture
  namespace: suture
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: suture
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: suture
        suture/bus: 'true'
        suture/database: 'true'
        suture/inbound: 'true'
        suture/outbound: 'true'
        suture/mirrors: 'true'
        suture/worker: 'true'
    spec:
      serviceAccountName: worker
      automountServiceAccountToken: true
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: suture
      containers:
        - name: suture
          image: suture
          args:
            - serve
            - ingest
            - forges
            - triggers
            - runs
            - scanner
            - fixer
            - verifier
            - approvals
            - backlog
            - cases
            - memories
            - recovery
            - actions
            - settings
            - notifier
            - projector
            - gateway
          envFrom:
            - configMapRef:
                name: suture
            - secretRef:
                name: suture-registries
                optional: true
          env:
            - name: SUTURE_ADMIN_TOKEN
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: SUTURE_ADMIN_TOKEN
                  optional: true
            - name: SUTURE_DATABASE_URL
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: SUTURE_DATABASE_URL
                  optional: true
            - name: SUTURE_GITHUB_APP_ID
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: SUTURE_GITHUB_APP_ID
                  optional: true
            - name: SUTURE_GITHUB_API_URL
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: SUTURE_GITHUB_API_URL
                  optional: true
            - name: SUTURE_GITHUB_PRIVATE_KEY
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: SUTURE_GITHUB_PRIVATE_KEY
                  optional: true
            - name: SUTURE_GITHUB_WEBHOOK_SECRET
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: SUTURE_GITHUB_WEBHOOK_SECRET
                  optional: true
            - name: SUTURE_GITEA_URL
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: SUTURE_GITEA_URL
                  optional: true
            - name: SUTURE_GITEA_TOKEN
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: SUTURE_GITEA_TOKEN
                  optional: true
            - name: SUTURE_GITEA_WEBHOOK_SECRET
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: SUTURE_GITEA_WEBHOOK_SECRET
                  optional: true
            - name: SUTURE_MODEL_API_KEY
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: SUTURE_MODEL_API_KEY
                  optional: true
            - name: SUTURE_OIDC_ISSUER
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: SUTURE_OIDC_ISSUER
                  optional: true
            - name: SUTURE_OIDC_CLIENT_ID
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: SUTURE_OIDC_CLIENT_ID
                  optional: true
            - name: SUTURE_OIDC_CLIENT_SECRET
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: SUTURE_OIDC_CLIENT_SECRET
                  optional: true
            - name: OTEL_EXPORTER_OTLP_HEADERS
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: OTEL_EXPORTER_OTLP_HEADERS
                  optional: true
            - name: SUTURE_MIRROR_HOST
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            - name: SUTURE_SANDBOX_HOST
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            - name: npm_config_userconfig
              value: /etc/suture/registries/npmrc
          ports:
            - name: http
              containerPort: 7420
          startupProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet:
              path: /readyz/ingest
              port: http
            timeoutSeconds: 5
            periodSeconds: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            preStop:
              sleep:
                seconds: 5
          resources:
            requests:
              cpu: 500m
              memory: 768Mi
            limits:
              memory: 4096Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop:
                - ALL
          volumeMounts:
            - name: credentials
              mountPath: /etc/suture/credentials
            - name: trust
              mountPath: /etc/suture/tls
            - name: registries
              mountPath: /etc/suture/registries
            - name: data
              mountPath: /var/lib/suture
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: credentials
          projected:
            defaultMode: 288
            sources:
              - secret:
                  name: suture-ingest
              - secret:
                  name: suture-forges
              - secret:
                  name: suture-triggers
              - secret:
                  name: suture-runs
              - secret:
                  name: suture-scanner
              - secret:
                  name: suture-fixer
              - secret:
                  name: suture-verifier
              - secret:
                  name: suture-approvals
              - secret:
                  name: suture-backlog
              - secret:
                  name: suture-cases
              - secret:
                  name: suture-memories
              - secret:
                  name: suture-recovery
              - secret:
                  name: suture-actions
              - secret:
                  name: suture-settings
              - secret:
                  name: suture-notifier
              - secret:
                  name: suture-projector
              - secret:
                  name: suture-gateway
              - secret:
                  name: suture-public-keys
        - name: trust
          secret:
            secretName: suture-trust
        - name: registries
          secret:
            secretName: suture-registries
            optional: true
        - name: data
          emptyDir:
            sizeLimit: 50Gi
        - name: tmp
          emptyDir:
            sizeLimit: 10Gi
---
apiVersion: v1
kind: Service
metadata:
  name: suture
  namespace: suture
spec:
  selector:
    app.kubernetes.io/name: suture
  ports:
    - name: http
      port: 7420
