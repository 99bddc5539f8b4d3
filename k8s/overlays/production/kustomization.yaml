# At least two replicas of each service, three of NATS, and a PostgreSQL server of your own.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
  - ingress.yaml
  - scaling.generated.yaml
components: [../../components/separate]
configMapGenerator:
  - name: suture
    namespace: suture
    behavior: merge
    literals:
      - SUTURE_PUBLIC_URL=https://suture.example.com
