# Production's services, one replica of each, for a cluster on a laptop.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
components: [../../components/separate, ../../components/single-node]
configMapGenerator:
  - name: suture
    namespace: suture
    behavior: merge
    literals:
      - SUTURE_PUBLIC_URL=http://127.0.0.1:7420
      - SUTURE_LOG_LEVEL=debug
