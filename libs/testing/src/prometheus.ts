import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startChild } from '#servers';
import { eventually } from './eventually.js';
import { freePort } from './free-port.js';
import { condaProgram } from './programs.js';

const VERSION = '2.34.0';

export interface Prometheus extends AsyncDisposable {
  readonly url: string;
}

export function prometheusProgram(): Promise<string> {
  return condaProgram('prometheus', VERSION);
}

/** A real Prometheus on loopback, which scrapes that address five times a second. Its first scrape takes 5 s. */
export async function startPrometheus(metricsUrl: string): Promise<Prometheus> {
  const program = await prometheusProgram();
  const folder = await mkdtemp(join(tmpdir(), 'suture-prometheus-'));
  const { host, pathname } = new URL(metricsUrl);
  const job = {
    job_name: 'shop',
    scrape_interval: '200ms',
    metrics_path: pathname,
    static_configs: [{ targets: [host] }],
  };
  await writeFile(join(folder, 'prometheus.yml'), JSON.stringify({ scrape_configs: [job] }));
  const address = `127.0.0.1:${await freePort()}`;
  const flags = [`--config.file=${folder}/prometheus.yml`, `--storage.tsdb.path=${folder}/data`];
  const child = await startChild(
    'Prometheus',
    [program, ...flags, `--web.listen-address=${address}`],
    /Server is ready/,
  );
  const url = `http://${address}`;
  await eventually(() => fetch(`${url}/-/ready`).then((response) => response.text()));
  return {
    url,
    async [Symbol.asyncDispose]() {
      await child.stop();
      await rm(folder, { recursive: true, force: true });
    },
  };
}
