# A pod has only the ways that its labels name.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: default, namespace: suture }
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: bus, namespace: suture }
spec:
  podSelector: { matchLabels: { suture/bus: 'true' } }
  policyTypes: [Ingress, Egress]
  ingress:
    # Prometheus.
    - from: [{ namespaceSelector: { matchLabels: { suture/monitoring: 'true' } } }]
      ports: [{ port: 9464 }]
  egress:
    - to: [{ podSelector: { matchLabels: { app.kubernetes.io/name: nats } } }]
      ports: [{ port: 4222 }]
    # An OpenTelemetry collector.
    - to: [{ namespaceSelector: {} }]
      ports: [{ port: 4317 }, { port: 4318 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: nats, namespace: suture }
spec:
  podSelector: { matchLabels: { app.kubernetes.io/name: nats } }
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector: { matchLabels: { suture/bus: 'true' } }
        - namespaceSelector: { matchLabels: { suture/subscribers: 'true' } }
      ports: [{ port: 4222 }]
    - from: [{ podSelector: { matchLabels: { app.kubernetes.io/name: nats } } }]
      ports: [{ port: 6222 }]
  egress:
    - to: [{ podSelector: { matchLabels: { app.kubernetes.io/name: nats } } }]
      ports: [{ port: 6222 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: database, namespace: suture }
spec:
  podSelector: { matchLabels: { suture/database: 'true' } }
  policyTypes: [Egress]
  egress:
    - ports: [{ port: 5432 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: inbound, namespace: suture }
spec:
  podSelector: { matchLabels: { suture/inbound: 'true' } }
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: 7420 }]
---
# Forges, registries, models, trackers and probes are wherever an administrator says, but never at a link-local address.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: outbound, namespace: suture }
spec:
  podSelector: { matchLabels: { suture/outbound: 'true' } }
  policyTypes: [Egress]
  egress:
    - to:
        - ipBlock: { cidr: 0.0.0.0/0, except: [169.254.0.0/16] }
        - ipBlock: { cidr: '::/0', except: ['fe80::/10', 'fd00:ec2::/32'] }
        - namespaceSelector:
            matchExpressions: [{ key: kubernetes.io/metadata.name, operator: NotIn, values: [suture, suture-sandbox] }]
---
# The mirrors are served on a port that each replica chooses.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: mirrors, namespace: suture }
spec:
  podSelector: { matchLabels: { suture/mirrors: 'true' } }
  policyTypes: [Ingress]
  ingress:
    - from: [{ podSelector: { matchLabels: { suture/worker: 'true' } } }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: workers, namespace: suture }
spec:
  podSelector: { matchLabels: { suture/worker: 'true' } }
  policyTypes: [Ingress, Egress]
  ingress:
    # 7422 is open here and closed by the sandbox's own policy, which lets a job's pod prove that that policy holds.
    - from: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: suture-sandbox } } }]
      ports: [{ port: 7421 }, { port: 7422 }]
  egress:
    - to: [{ podSelector: { matchLabels: { suture/mirrors: 'true' } } }]
