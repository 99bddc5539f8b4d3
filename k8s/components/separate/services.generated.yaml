# Written by `npm run generate`, from scripts/generate/kubernetes.js.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ingest
  namespace: suture
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: ingest
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: ingest
        suture/bus: 'true'
        suture/inbound: 'true'
    spec:
      automountServiceAccountToken: false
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
              app.kubernetes.io/name: ingest
      containers:
        - name: ingest
          image: suture
          args:
            - serve
            - ingest
          envFrom:
            - configMapRef:
                name: suture
          env:
            - name: SUTURE_GITHUB_WEBHOOK_SECRET
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: SUTURE_GITHUB_WEBHOOK_SECRET
                  optional: true
            - name: SUTURE_GITEA_WEBHOOK_SECRET
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: SUTURE_GITEA_WEBHOOK_SECRET
                  optional: true
            - name: OTEL_EXPORTER_OTLP_HEADERS
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: OTEL_EXPORTER_OTLP_HEADERS
                  optional: true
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
              cpu: 50m
              memory: 320Mi
            limits:
              memory: 1024Mi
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
                  name: suture-public-keys
        - name: trust
          secret:
            secretName: suture-trust
        - name: data
          emptyDir:
            sizeLimit: 1Gi
        - name: tmp
          emptyDir:
            sizeLimit: 1Gi
---
apiVersion: v1
kind: Service
metadata:
  name: ingest
  namespace: suture
spec:
  selector:
    app.kubernetes.io/name: ingest
  ports:
    - name: http
      port: 7420
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: forges
  namespace: suture
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: forges
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: forges
        suture/bus: 'true'
        suture/outbound: 'true'
        suture/mirrors: 'true'
    spec:
      automountServiceAccountToken: false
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
              app.kubernetes.io/name: forges
      containers:
        - name: forges
          image: suture
          args:
            - serve
            - forges
          envFrom:
            - configMapRef:
                name: suture
          env:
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
              path: /readyz
              port: http
            timeoutSeconds: 5
            periodSeconds: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests:
              cpu: 100m
              memory: 384Mi
            limits:
              memory: 2048Mi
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
                  name: suture-forges
              - secret:
                  name: suture-public-keys
        - name: trust
          secret:
            secretName: suture-trust
        - name: data
          emptyDir:
            sizeLimit: 50Gi
        - name: tmp
          emptyDir:
            sizeLimit: 10Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: triggers
  namespace: suture
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: triggers
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: triggers
        suture/bus: 'true'
    spec:
      automountServiceAccountToken: false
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
              app.kubernetes.io/name: triggers
      containers:
        - name: triggers
          image: suture
          args:
            - serve
            - triggers
          envFrom:
            - configMapRef:
                name: suture
          env:
            - name: OTEL_EXPORTER_OTLP_HEADERS
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: OTEL_EXPORTER_OTLP_HEADERS
                  optional: true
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
              path: /readyz
              port: http
            timeoutSeconds: 5
            periodSeconds: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests:
              cpu: 50m
              memory: 320Mi
            limits:
              memory: 1024Mi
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
                  name: suture-triggers
              - secret:
                  name: suture-public-keys
        - name: trust
          secret:
            secretName: suture-trust
        - name: data
          emptyDir:
            sizeLimit: 1Gi
        - name: tmp
          emptyDir:
            sizeLimit: 1Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: runs
  namespace: suture
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: runs
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: runs
        suture/bus: 'true'
    spec:
      automountServiceAccountToken: false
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
              app.kubernetes.io/name: runs
      containers:
        - name: runs
          image: suture
          args:
            - serve
            - runs
          envFrom:
            - configMapRef:
                name: suture
          env:
            - name: OTEL_EXPORTER_OTLP_HEADERS
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: OTEL_EXPORTER_OTLP_HEADERS
                  optional: true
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
              path: /readyz
              port: http
            timeoutSeconds: 5
            periodSeconds: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests:
              cpu: 50m
              memory: 320Mi
            limits:
              memory: 1024Mi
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
                  name: suture-runs
              - secret:
                  name: suture-public-keys
        - name: trust
          secret:
            secretName: suture-trust
        - name: data
          emptyDir:
            sizeLimit: 1Gi
        - name: tmp
          emptyDir:
            sizeLimit: 1Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: scanner
  namespace: suture
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: scanner
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: scanner
        suture/bus: 'true'
        suture/outbound: 'true'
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
              app.kubernetes.io/name: scanner
      containers:
        - name: scanner
          image: suture
          args:
            - serve
            - scanner
          envFrom:
            - configMapRef:
                name: suture
            - secretRef:
                name: suture-registries
                optional: true
          env:
            - name: OTEL_EXPORTER_OTLP_HEADERS
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: OTEL_EXPORTER_OTLP_HEADERS
                  optional: true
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
              path: /readyz
              port: http
            timeoutSeconds: 5
            periodSeconds: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests:
              cpu: 50m
              memory: 320Mi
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
                  name: suture-scanner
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
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fixer
  namespace: suture
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: fixer
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: fixer
        suture/bus: 'true'
        suture/outbound: 'true'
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
              app.kubernetes.io/name: fixer
      containers:
        - name: fixer
          image: suture
          args:
            - serve
            - fixer
          envFrom:
            - configMapRef:
                name: suture
            - secretRef:
                name: suture-registries
                optional: true
          env:
            - name: SUTURE_MODEL_API_KEY
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: SUTURE_MODEL_API_KEY
                  optional: true
            - name: OTEL_EXPORTER_OTLP_HEADERS
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: OTEL_EXPORTER_OTLP_HEADERS
                  optional: true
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
              path: /readyz
              port: http
            timeoutSeconds: 5
            periodSeconds: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests:
              cpu: 50m
              memory: 320Mi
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
                  name: suture-fixer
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
apiVersion: apps/v1
kind: Deployment
metadata:
  name: verifier
  namespace: suture
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: verifier
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: verifier
        suture/bus: 'true'
        suture/outbound: 'true'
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
              app.kubernetes.io/name: verifier
      containers:
        - name: verifier
          image: suture
          args:
            - serve
            - verifier
          envFrom:
            - configMapRef:
                name: suture
            - secretRef:
                name: suture-registries
                optional: true
          env:
            - name: OTEL_EXPORTER_OTLP_HEADERS
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: OTEL_EXPORTER_OTLP_HEADERS
                  optional: true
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
              path: /readyz
              port: http
            timeoutSeconds: 5
            periodSeconds: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests:
              cpu: 50m
              memory: 320Mi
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
                  name: suture-verifier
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
apiVersion: apps/v1
kind: Deployment
metadata:
  name: approvals
  namespace: suture
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: approvals
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: approvals
        suture/bus: 'true'
    spec:
      automountServiceAccountToken: false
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
              app.kubernetes.io/name: approvals
      containers:
        - name: approvals
          image: suture
          args:
            - serve
            - approvals
          envFrom:
            - configMapRef:
                name: suture
          env:
            - name: OTEL_EXPORTER_OTLP_HEADERS
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: OTEL_EXPORTER_OTLP_HEADERS
                  optional: true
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
              path: /readyz
              port: http
            timeoutSeconds: 5
            periodSeconds: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests:
              cpu: 50m
              memory: 320Mi
            limits:
              memory: 1024Mi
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
                  name: suture-approvals
              - secret:
                  name: suture-public-keys
        - name: trust
          secret:
            secretName: suture-trust
        - name: data
          emptyDir:
            sizeLimit: 1Gi
        - name: tmp
          emptyDir:
            sizeLimit: 1Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: backlog
  namespace: suture
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: backlog
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: backlog
        suture/bus: 'true'
        suture/database: 'true'
    spec:
      automountServiceAccountToken: false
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
              app.kubernetes.io/name: backlog
      containers:
        - name: backlog
          image: suture
          args:
            - serve
            - backlog
          envFrom:
            - configMapRef:
                name: suture
          env:
            - name: SUTURE_DATABASE_URL
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: SUTURE_DATABASE_URL
                  optional: true
            - name: OTEL_EXPORTER_OTLP_HEADERS
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: OTEL_EXPORTER_OTLP_HEADERS
                  optional: true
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
              path: /readyz
              port: http
            timeoutSeconds: 5
            periodSeconds: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests:
              cpu: 50m
              memory: 384Mi
            limits:
              memory: 2048Mi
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
                  name: suture-backlog
              - secret:
                  name: suture-public-keys
        - name: trust
          secret:
            secretName: suture-trust
        - name: data
          emptyDir:
            sizeLimit: 1Gi
        - name: tmp
          emptyDir:
            sizeLimit: 1Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cases
  namespace: suture
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: cases
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: cases
        suture/bus: 'true'
        suture/database: 'true'
    spec:
      automountServiceAccountToken: false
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
              app.kubernetes.io/name: cases
      containers:
        - name: cases
          image: suture
          args:
            - serve
            - cases
          envFrom:
            - configMapRef:
                name: suture
          env:
            - name: SUTURE_DATABASE_URL
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: SUTURE_DATABASE_URL
                  optional: true
            - name: OTEL_EXPORTER_OTLP_HEADERS
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: OTEL_EXPORTER_OTLP_HEADERS
                  optional: true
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
              path: /readyz
              port: http
            timeoutSeconds: 5
            periodSeconds: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests:
              cpu: 50m
              memory: 320Mi
            limits:
              memory: 1024Mi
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
                  name: suture-cases
              - secret:
                  name: suture-public-keys
        - name: trust
          secret:
            secretName: suture-trust
        - name: data
          emptyDir:
            sizeLimit: 1Gi
        - name: tmp
          emptyDir:
            sizeLimit: 1Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: memories
  namespace: suture
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: memories
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: memories
        suture/bus: 'true'
    spec:
      automountServiceAccountToken: false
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
              app.kubernetes.io/name: memories
      containers:
        - name: memories
          image: suture
          args:
            - serve
            - memories
          envFrom:
            - configMapRef:
                name: suture
          env:
            - name: OTEL_EXPORTER_OTLP_HEADERS
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: OTEL_EXPORTER_OTLP_HEADERS
                  optional: true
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
              path: /readyz
              port: http
            timeoutSeconds: 5
            periodSeconds: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests:
              cpu: 50m
              memory: 320Mi
            limits:
              memory: 1024Mi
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
                  name: suture-memories
              - secret:
                  name: suture-public-keys
        - name: trust
          secret:
            secretName: suture-trust
        - name: data
          emptyDir:
            sizeLimit: 1Gi
        - name: tmp
          emptyDir:
            sizeLimit: 1Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: recovery
  namespace: suture
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: recovery
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: recovery
        suture/bus: 'true'
        suture/outbound: 'true'
    spec:
      automountServiceAccountToken: false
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
              app.kubernetes.io/name: recovery
      containers:
        - name: recovery
          image: suture
          args:
            - serve
            - recovery
          envFrom:
            - configMapRef:
                name: suture
          env:
            - name: OTEL_EXPORTER_OTLP_HEADERS
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: OTEL_EXPORTER_OTLP_HEADERS
                  optional: true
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
              path: /readyz
              port: http
            timeoutSeconds: 5
            periodSeconds: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests:
              cpu: 50m
              memory: 320Mi
            limits:
              memory: 1024Mi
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
                  name: suture-recovery
              - secret:
                  name: suture-public-keys
        - name: trust
          secret:
            secretName: suture-trust
        - name: data
          emptyDir:
            sizeLimit: 1Gi
        - name: tmp
          emptyDir:
            sizeLimit: 1Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: actions
  namespace: suture
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: actions
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: actions
        suture/bus: 'true'
    spec:
      automountServiceAccountToken: false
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
              app.kubernetes.io/name: actions
      containers:
        - name: actions
          image: suture
          args:
            - serve
            - actions
          envFrom:
            - configMapRef:
                name: suture
          env:
            - name: OTEL_EXPORTER_OTLP_HEADERS
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: OTEL_EXPORTER_OTLP_HEADERS
                  optional: true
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
              path: /readyz
              port: http
            timeoutSeconds: 5
            periodSeconds: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests:
              cpu: 50m
              memory: 320Mi
            limits:
              memory: 1024Mi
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
                  name: suture-actions
              - secret:
                  name: suture-public-keys
        - name: trust
          secret:
            secretName: suture-trust
        - name: data
          emptyDir:
            sizeLimit: 1Gi
        - name: tmp
          emptyDir:
            sizeLimit: 1Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: settings
  namespace: suture
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: settings
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: settings
        suture/bus: 'true'
        suture/outbound: 'true'
    spec:
      automountServiceAccountToken: false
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
              app.kubernetes.io/name: settings
      containers:
        - name: settings
          image: suture
          args:
            - serve
            - settings
          envFrom:
            - configMapRef:
                name: suture
          env:
            - name: OTEL_EXPORTER_OTLP_HEADERS
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: OTEL_EXPORTER_OTLP_HEADERS
                  optional: true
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
              path: /readyz
              port: http
            timeoutSeconds: 5
            periodSeconds: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests:
              cpu: 50m
              memory: 320Mi
            limits:
              memory: 1024Mi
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
                  name: suture-settings
              - secret:
                  name: suture-public-keys
        - name: trust
          secret:
            secretName: suture-trust
        - name: data
          emptyDir:
            sizeLimit: 1Gi
        - name: tmp
          emptyDir:
            sizeLimit: 1Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: notifier
  namespace: suture
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: notifier
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: notifier
        suture/bus: 'true'
        suture/outbound: 'true'
    spec:
      automountServiceAccountToken: false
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
              app.kubernetes.io/name: notifier
      containers:
        - name: notifier
          image: suture
          args:
            - serve
            - notifier
          envFrom:
            - configMapRef:
                name: suture
          env:
            - name: OTEL_EXPORTER_OTLP_HEADERS
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: OTEL_EXPORTER_OTLP_HEADERS
                  optional: true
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
              path: /readyz
              port: http
            timeoutSeconds: 5
            periodSeconds: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests:
              cpu: 50m
              memory: 320Mi
            limits:
              memory: 1024Mi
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
                  name: suture-notifier
              - secret:
                  name: suture-public-keys
        - name: trust
          secret:
            secretName: suture-trust
        - name: data
          emptyDir:
            sizeLimit: 1Gi
        - name: tmp
          emptyDir:
            sizeLimit: 1Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: projector
  namespace: suture
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: projector
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: projector
        suture/bus: 'true'
        suture/database: 'true'
    spec:
      automountServiceAccountToken: false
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
              app.kubernetes.io/name: projector
      containers:
        - name: projector
          image: suture
          args:
            - serve
            - projector
          envFrom:
            - configMapRef:
                name: suture
          env:
            - name: SUTURE_DATABASE_URL
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: SUTURE_DATABASE_URL
                  optional: true
            - name: OTEL_EXPORTER_OTLP_HEADERS
              valueFrom:
                secretKeyRef:
                  name: suture-variables
                  key: OTEL_EXPORTER_OTLP_HEADERS
                  optional: true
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
              path: /readyz
              port: http
            timeoutSeconds: 5
            periodSeconds: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests:
              cpu: 50m
              memory: 384Mi
            limits:
              memory: 1024Mi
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
                  name: suture-projector
              - secret:
                  name: suture-public-keys
        - name: trust
          secret:
            secretName: suture-trust
        - name: data
          emptyDir:
            sizeLimit: 1Gi
        - name: tmp
          emptyDir:
            sizeLimit: 1Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
  namespace: suture
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: gateway
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: gateway
        suture/bus: 'true'
        suture/database: 'true'
        suture/inbound: 'true'
        suture/outbound: 'true'
    spec:
      automountServiceAccountToken: false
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
              app.kubernetes.io/name: gateway
      containers:
        - name: gateway
          image: suture
          args:
            - serve
            - gateway
          envFrom:
            - configMapRef:
                name: suture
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
              path: /readyz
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
              cpu: 50m
              memory: 448Mi
            limits:
              memory: 1024Mi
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
                  name: suture-gateway
              - secret:
                  name: suture-public-keys
        - name: trust
          secret:
            secretName: suture-trust
        - name: data
          emptyDir:
            sizeLimit: 1Gi
        - name: tmp
          emptyDir:
            sizeLimit: 1Gi
---
apiVersion: v1
kind: Service
metadata:
  name: gateway
  namespace: suture
spec:
  selector:
    app.kubernetes.io/name: gateway
  ports:
    - name: http
      port: 7420
