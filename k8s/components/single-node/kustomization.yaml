# One NATS server, and a PostgreSQL server in the cluster.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [postgres.yaml]
replicas: [{ name: nats, count: 1 }]
patches:
  # After a full disk, a single server keeps JetStream on and fails each write to that stream, which only this path shows.
  # The startup probe holds it off while a large store is recovered.
  - target: { kind: StatefulSet, name: nats }
    patch: |
      - { op: replace, path: /spec/template/spec/containers/0/livenessProbe/httpGet/path, value: /healthz }
configMapGenerator:
  - name: nats
    namespace: suture
    behavior: merge
    literals: ['cluster.conf=# One server.']
  - name: suture
    namespace: suture
    behavior: merge
    literals:
      - SUTURE_NATS_URL=tls://nats-0.nats:4222
      - SUTURE_NATS_REPLICAS=1
  - name: postgres
    namespace: suture
    literals: ["pg_hba.conf=local all all trust\nhostssl all all all scram-sha-256\n"]
