import type { Limits } from '../limits.js';
import { ask, type ClusterAddress } from './cluster.js';

/** A suspended CronJob, so that whatever sets the image, a node pool or a runtime class of workloads sets the jobs' too. */
const TEMPLATE = 'sandbox';
/** For the process in the pod that holds the job's files. */
const AGENT_BYTES = 256 * 2 ** 20;
const HOPELESS = ['InvalidImageName', 'ErrImageNeverPull', 'ImagePullBackOff', 'CreateContainerConfigError'];

interface JobTemplate {
  metadata?: object;
  spec: {
    template: { spec: { containers: { env?: object[]; resources?: { requests?: object; limits?: object } }[] } };
  };
}

interface Cause {
  reason?: string;
  message?: string;
}

interface Pod {
  status: Cause & {
    phase: string;
    conditions?: (Cause & { status: string })[];
    containerStatuses?: { state: { waiting?: Cause; terminated?: Cause } }[];
  };
}

export interface Standing extends Cause {
  /** Nothing more will come of it. */
  over: boolean;
}

/** The Jobs of the sandbox's namespace. */
export class Jobs {
  private readonly batch: string;

  constructor(
    private readonly cluster: ClusterAddress,
    private readonly namespace: string,
  ) {
    this.batch = `/apis/batch/v1/namespaces/${namespace}`;
  }

  async create(name: string, env: Record<string, string>, limits: Limits, deadlineMs: number): Promise<void> {
    const path = `${this.batch}/cronjobs/${TEMPLATE}`;
    const { metadata, spec } = (await ask<{ spec: { jobTemplate: JobTemplate } }>(this.cluster, 'GET', path)).spec
      .jobTemplate;
    Object.assign(spec, { backoffLimit: 0, activeDeadlineSeconds: Math.ceil(deadlineMs / 1000) });
    const pod = Object.assign(spec.template.spec, {
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      restartPolicy: 'Never',
    });
    for (const container of pod.containers.slice(0, 1)) {
      const { env: own = [], resources } = container;
      container.env = [...own, ...Object.entries(env).map(([name, value]) => ({ name, value }))];
      container.resources = {
        ...resources,
        limits: { ...resources?.limits, memory: String(limits.memoryBytes + AGENT_BYTES) },
      };
    }
    await ask(this.cluster, 'POST', `${this.batch}/jobs`, { metadata: { ...metadata, name }, spec });
  }

  async standing(name: string): Promise<Standing> {
    const path = `/api/v1/namespaces/${this.namespace}/pods?labelSelector=job-name%3D${name}`;
    const [pod] = (await ask<{ items: Pod[] }>(this.cluster, 'GET', path)).items;
    if (!pod) return { over: false, reason: 'no pod was made', message: `see the events of ${this.namespace}` };
    const { phase, conditions = [], containerStatuses: [container] = [] } = pod.status;
    const { waiting, terminated } = container?.state ?? {};
    const causes = [pod.status, terminated, waiting, conditions.find(({ status }) => status === 'False')];
    const { reason = phase, message } = causes.find((cause) => cause?.reason) ?? {};
    return { over: ['Failed', 'Succeeded'].includes(phase) || HOPELESS.includes(reason), reason, message };
  }

  async delete(name: string): Promise<void> {
    await ask(this.cluster, 'DELETE', `${this.batch}/jobs/${name}?propagationPolicy=Background`);
  }
}
