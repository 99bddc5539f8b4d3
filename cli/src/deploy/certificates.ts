import { generateKeyPairSync, randomBytes, X509Certificate } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { isIP } from 'node:net';
import { join } from 'node:path';
import forge from 'node-forge';
import { DAY_MS } from '#domain';

const AUTHORITY_DAYS = 20 * 365;
const SERVER_DAYS = 2 * 365;
const RENEW_WITHIN_DAYS = 180;
/** The types of name in a certificate. */
const [DNS, IP] = [2, 7];

export interface Identity {
  readonly certificate: string;
  readonly key: string;
}

export function ensureAuthority(dir: string): Promise<Identity> {
  return ensure(dir, 'ca', () =>
    issue('Suture install', AUTHORITY_DAYS, [
      { name: 'basicConstraints', cA: true, pathLenConstraint: 0, critical: true },
      { name: 'keyUsage', keyCertSign: true, critical: true },
    ]),
  );
}

/** `asClient` is for a server that also calls its peers. */
export function ensureServer(
  dir: string,
  name: string,
  authority: Identity,
  { hosts, asClient = false }: { hosts: readonly string[]; asClient?: boolean },
): Promise<Identity> {
  const altNames = hosts.map((host) => (isIP(host) ? { type: IP, ip: host } : { type: DNS, value: host }));
  const extensions = [
    { name: 'keyUsage', digitalSignature: true, keyEncipherment: true, critical: true },
    { name: 'extKeyUsage', serverAuth: true, clientAuth: asClient },
    { name: 'subjectAltName', altNames },
  ];
  return ensure(dir, name, () => issue(name, SERVER_DAYS, extensions, authority), authority);
}

/** The text of a file that every service will be given, so it must hold certificates and no key. */
export async function readAuthorities(file: string): Promise<string> {
  const text = await readFile(file, 'utf8');
  const blocks = text.split(/(?=-----BEGIN )/).filter((part) => part.startsWith('-----BEGIN '));
  if (blocks.length > 0 && blocks.every(isCertificate)) return text;
  throw new Error(
    `${file} must hold whole certificates as PEM text, and no key. Save your database's CA there again, or remove the file.`,
  );
}

function isCertificate(pem: string): boolean {
  try {
    return Boolean(new X509Certificate(pem));
  } catch {
    return false;
  }
}

/** Keeps the one that is there, unless it ends soon or another authority made it. */
async function ensure(dir: string, name: string, make: () => Identity, issuer?: Identity): Promise<Identity> {
  const [certificateFile, keyFile] = [join(dir, `${name}.crt`), join(dir, `${name}.key`)];
  if (existsSync(certificateFile) && existsSync(keyFile)) {
    const kept = { certificate: await readFile(certificateFile, 'utf8'), key: await readFile(keyFile, 'utf8') };
    if (!isCertificate(kept.certificate)) {
      throw new Error(
        `${certificateFile} is damaged. Put it back from your copy, or remove it to have a new one made.`,
      );
    }
    const parsed = new X509Certificate(kept.certificate);
    const lasts = parsed.validToDate.getTime() > Date.now() + RENEW_WITHIN_DAYS * DAY_MS;
    if (lasts && parsed.verify(new X509Certificate((issuer ?? kept).certificate).publicKey)) return kept;
  }
  const made = make();
  await writeFile(keyFile, made.key, { mode: 0o600, flush: true });
  await writeFile(certificateFile, made.certificate, { flush: true });
  return made;
}

function issue(name: string, days: number, extensions: object[], issuer?: Identity): Identity {
  const { publicKey, privateKey } = generateKeyPairSync('rsa', {
    modulusLength: 2048,
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  });
  const { pki, md } = forge;
  const certificate = pki.createCertificate();
  certificate.publicKey = pki.publicKeyFromPem(publicKey);
  // The first byte keeps the number positive.
  certificate.serialNumber = `01${randomBytes(15).toString('hex')}`;
  certificate.validity.notBefore = new Date(Date.now() - DAY_MS);
  certificate.validity.notAfter = new Date(Date.now() + days * DAY_MS);
  certificate.setSubject([{ name: 'commonName', value: name }]);
  certificate.setIssuer((issuer ? pki.certificateFromPem(issuer.certificate) : certificate).subject.attributes);
  certificate.setExtensions(extensions);
  certificate.sign(pki.privateKeyFromPem(issuer?.key ?? privateKey), md.sha256.create());
  return { certificate: pki.certificateToPem(certificate), key: privateKey };
}
