# Never scheduled. A worker makes a Job from it for each sandboxed step, and sets its memory limit and deadline.
apiVersion: batch/v1
kind: CronJob
metadata: { name: sandbox, namespace: suture-sandbox }
spec:
  suspend: true
  schedule: '@yearly'
  jobTemplate:
    spec:
      ttlSecondsAfterFinished: 300
      template:
        metadata:
          labels: { app.kubernetes.io/name: sandbox }
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false
          terminationGracePeriodSeconds: 1
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            fsGroup: 65532
            seccompProfile: { type: RuntimeDefault }
          containers:
            - name: job
              image: suture
              command: [tini, --, node, /opt/suture/dist/libs/sandbox/src/kubernetes/pod.js]
              resources:
                requests: { cpu: 250m, memory: 256Mi, ephemeral-storage: 1Gi }
                limits: { cpu: '2', ephemeral-storage: 20Gi }
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: { drop: [ALL] }
              volumeMounts:
                - { name: data, mountPath: /var/lib/suture }
                - { name: tmp, mountPath: /tmp }
          volumes:
            - { name: data, emptyDir: { sizeLimit: 20Gi } }
            - { name: tmp, emptyDir: { sizeLimit: 20Gi } }
---
# Not even DNS. Registries are reached through the worker's proxy, which adds their credentials.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: sandbox, namespace: suture-sandbox }
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: suture } }
          podSelector: { matchLabels: { suture/worker: 'true' } }
      ports: [{ port: 7421 }]
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: worker, namespace: suture }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: worker, namespace: suture-sandbox }
rules:
  - { apiGroups: [batch], resources: [cronjobs], resourceNames: [sandbox], verbs: [get] }
  - { apiGroups: [batch], resources: [jobs], verbs: [create, delete] }
  - { apiGroups: [''], resources: [pods], verbs: [list] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: worker, namespace: suture-sandbox }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: worker }
subjects: [{ kind: ServiceAccount, name: worker, namespace: suture }]
