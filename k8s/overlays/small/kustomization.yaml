# Three pods: NATS, PostgreSQL, and every service in one process.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
components: [../../components/shared, ../../components/single-node]
configMapGenerator:
  - name: suture
    namespace: suture
    behavior: merge
    literals:
      - SUTURE_PUBLIC_URL=http://127.0.0.1:7420
