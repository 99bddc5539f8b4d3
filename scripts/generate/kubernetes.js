// The manifests that are alike for every service.
import { stringify } from 'yaml';
import { SERVICES } from '#domain';
import { SECRET_VARIABLES } from '../../dist/cli/src/deploy/variables.js';

const WORKERS = ['scanner', 'fixer', 'verifier'];

/** The labels that k8s/base/network.yaml opens ways for. */
const WAYS = {
  bus: SERVICES,
  database: SECRET_VARIABLES.SUTURE_DATABASE_URL,
  inbound: ['ingest', 'gateway'],
  outbound: [...WORKERS, 'forges', 'recovery', 'notifier', 'settings', 'gateway'],
  mirrors: ['forges'],
  worker: WORKERS,
};

/** Millicores and MiB. docs/deploying.md has the measurements. */
const NEEDS = {
  forges: { cpu: 100, memory: 384, limit: 2048 },
  scanner: { cpu: 50, memory: 320, limit: 4096 },
  fixer: { cpu: 50, memory: 320, limit: 4096 },
  verifier: { cpu: 50, memory: 320, limit: 4096 },
  backlog: { cpu: 50, memory: 384, limit: 2048 },
  projector: { cpu: 50, memory: 384, limit: 1024 },
  gateway: { cpu: 50, memory: 448, limit: 1024 },
  suture: { cpu: 500, memory: 768, limit: 4096 },
};
const OTHERS_NEED = { cpu: 50, memory: 320, limit: 1024 };
/** The most for `/var/lib/suture` and `/tmp`. A pod that writes more is replaced, and all there can be fetched again. */
const DISK = { repositories: { data: '50Gi', tmp: '10Gi' }, others: { data: '1Gi', tmp: '1Gi' } };
/** One replica does the work at a time. The second stands by. */
const NOT_SCALED = ['projector'];

const named = (apiVersion, kind, name, spec) => ({ apiVersion, kind, metadata: { name, namespace: 'suture' }, spec });
const labelOf = (name) => ({ 'app.kubernetes.io/name': name });
const selectorOf = (name) => ({ matchLabels: labelOf(name) });
const podAddress = (name) => ({ name, valueFrom: { fieldRef: { fieldPath: 'status.podIP' } } });
const probe = (path, more) => ({ httpGet: { path, port: 'http' }, timeoutSeconds: 5, ...more });

function workload(name, services) {
  const runs = (some) => some.some((service) => services.includes(service));
  const ways = Object.keys(WAYS).filter((way) => runs(WAYS[way]));
  const [worker, inbound, mirrors] = ['worker', 'inbound', 'mirrors'].map((way) => ways.includes(way));
  const { cpu, memory, limit } = NEEDS[name] ?? OTHERS_NEED;
  const disk = worker || mirrors ? DISK.repositories : DISK.others;
  const secretsOf = [...services, 'public-keys'].map((user) => ({ secret: { name: `suture-${user}` } }));
  const volumes = [
    ['credentials', '/etc/suture/credentials', { projected: { defaultMode: 0o440, sources: secretsOf } }],
    ['trust', '/etc/suture/tls', { secret: { secretName: 'suture-trust' } }],
    worker && ['registries', '/etc/suture/registries', { secret: { secretName: 'suture-registries', optional: true } }],
    ['data', '/var/lib/suture', { emptyDir: { sizeLimit: disk.data } }],
    ['tmp', '/tmp', { emptyDir: { sizeLimit: disk.tmp } }],
  ].filter(Boolean);
  const container = {
    name,
    image: 'suture',
    args: ['serve', ...services],
    envFrom: [
      { configMapRef: { name: 'suture' } },
      ...(worker ? [{ secretRef: { name: 'suture-registries', optional: true } }] : []),
    ],
    env: [
      ...Object.keys(SECRET_VARIABLES)
        .filter((key) => runs(SECRET_VARIABLES[key]))
        .map((key) => ({ name: key, valueFrom: { secretKeyRef: { name: 'suture-variables', key, optional: true } } })),
      ...(mirrors ? [podAddress('SUTURE_MIRROR_HOST')] : []),
      ...(worker
        ? [podAddress('SUTURE_SANDBOX_HOST'), { name: 'npm_config_userconfig', value: '/etc/suture/registries/npmrc' }]
        : []),
    ],
    ports: [{ name: 'http', containerPort: 7420 }],
    startupProbe: probe('/healthz', { periodSeconds: 2, failureThreshold: 60 }),
    // Webhooks are not sent again, so a pod that takes them stays in service while Postgres is away.
    readinessProbe: probe(runs(['ingest']) ? '/readyz/ingest' : '/readyz', { periodSeconds: 5 }),
    livenessProbe: probe('/healthz', { failureThreshold: 6 }),
    // Requests keep coming until every proxy has heard that the pod is going.
    lifecycle: inbound ? { preStop: { sleep: { seconds: 5 } } } : undefined,
    resources: { requests: { cpu: `${cpu}m`, memory: `${memory}Mi` }, limits: { memory: `${limit}Mi` } },
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
    volumeMounts: volumes.map(([volume, mountPath]) => ({ name: volume, mountPath })),
  };
  const pod = {
    serviceAccountName: worker ? 'worker' : undefined,
    automountServiceAccountToken: worker,
    // A Service named `suture` would set SUTURE_PORT.
    enableServiceLinks: false,
    securityContext: {
      runAsNonRoot: true,
      runAsUser: 65532,
      runAsGroup: 65532,
      fsGroup: 65532,
      seccompProfile: { type: 'RuntimeDefault' },
    },
    topologySpreadConstraints: [
      {
        maxSkew: 1,
        topologyKey: 'kubernetes.io/hostname',
        whenUnsatisfiable: 'ScheduleAnyway',
        labelSelector: selectorOf(name),
      },
    ],
    containers: [container],
    volumes: volumes.map(([volume, , source]) => ({ name: volume, ...source })),
  };
  const labels = { ...labelOf(name), ...Object.fromEntries(ways.map((way) => [`suture/${way}`, 'true'])) };
  const deployment = named('apps/v1', 'Deployment', name, {
    selector: selectorOf(name),
    strategy: { rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } },
    template: { metadata: { labels }, spec: pod },
  });
  const service = named('v1', 'Service', name, { selector: labelOf(name), ports: [{ name: 'http', port: 7420 }] });
  return inbound ? [deployment, service] : [deployment];
}

function budget(name) {
  const spec = { maxUnavailable: 1, unhealthyPodEvictionPolicy: 'AlwaysAllow', selector: selectorOf(name) };
  return named('policy/v1', 'PodDisruptionBudget', name, spec);
}

/** By use and not by share of the request, which is small: a replica is one thread, and is full at one core. */
function autoscaler(name) {
  return named('autoscaling/v2', 'HorizontalPodAutoscaler', name, {
    scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name },
    minReplicas: 2,
    maxReplicas: NOT_SCALED.includes(name) ? 2 : 10,
    metrics: [{ type: 'Resource', resource: { name: 'cpu', target: { type: 'AverageValue', averageValue: '500m' } } }],
  });
}

function fileOf(objects) {
  const documents = objects.map((object) => stringify(object, { aliasDuplicateObjects: false }));
  return `# Written by \`npm run generate\`, from scripts/generate/kubernetes.js.\n${documents.join('---\n')}`;
}

export function kubernetesFiles() {
  return {
    'k8s/components/separate/services.generated.yaml': fileOf(SERVICES.flatMap((name) => workload(name, [name]))),
    'k8s/components/shared/services.generated.yaml': fileOf(workload('suture', SERVICES)),
    'k8s/overlays/production/scaling.generated.yaml': fileOf([
      budget('nats'),
      ...SERVICES.flatMap((name) => [budget(name), autoscaler(name)]),
    ]),
  };
}
