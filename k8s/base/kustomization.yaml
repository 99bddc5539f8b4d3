# What every install has besides its services. namespaces.yaml is applied apart, so that deleting these deletes no data.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - network.yaml
  - nats.yaml
  - migrate.yaml
  - sandbox.yaml
configMapGenerator:
  - name: nats
    namespace: suture
    files:
      - nats.conf
      - cluster.conf
    options: { labels: { suture/first: 'true' } }
  # Every service gets these, so put no secret here.
  - name: suture
    namespace: suture
    literals:
      - SUTURE_NATS_URL=tls://nats-0.nats:4222,tls://nats-1.nats:4222,tls://nats-2.nats:4222
      - SUTURE_NATS_CA=/etc/suture/tls/ca.crt
      - SUTURE_NATS_REPLICAS=3
      - SUTURE_CREDENTIALS=/etc/suture/credentials
      - SUTURE_SANDBOX_NAMESPACE=suture-sandbox
