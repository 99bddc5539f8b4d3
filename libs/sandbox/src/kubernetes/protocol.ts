import { z } from 'zod';
import { DEFAULT_LIMITS, type Limits } from '../limits.js';
import type { Job } from '../runner.js';

/** Where tools in a pod find the proxy. */
export const PROXY_PORT = 3128;

/** The pod's only variables. The token is good for one `GET /job`, whose answer has the one for all else. */
export const POD_VARIABLES = { worker: 'SUTURE_WORKER', token: 'SUTURE_JOB_TOKEN' } as const;

/** What a worker gives a pod. It holds no registry's credentials. */
export interface Order extends Pick<
  Job,
  'files' | 'discardChanges' | 'cwd' | 'command' | 'env' | 'readable' | 'limits'
> {
  token: string;
  /** A port of the worker that only the pod's network policy keeps it from. */
  canaryPort: number;
  hasPrograms: boolean;
  proxy?: { certificate?: string };
}

/** The job's own code can reach the process that sends this, so it is checked as any outside input is. */
export const Outcome = z.union([
  z.object({ exitCode: z.int(), output: z.string(), changed: z.array(z.tuple([z.string(), z.string()])) }),
  z.object({ exceeded: z.enum(Object.keys(DEFAULT_LIMITS) as (keyof Limits)[]) }),
  z.object({ unconfined: z.literal(true) }),
  z.object({ error: z.string() }),
]);
export type Outcome = z.infer<typeof Outcome>;
