const SECRET_NAME = /(TOKEN|SECRET|PASSWORD|KEY|HEADERS)$/i;
/** Anything shorter would blank out ordinary words. */
const SHORTEST_SECRET = 8;
/** A URL's user and password; an Authorization header's value; a token of Suture's or GitHub's; a private key. */
const SECRET_FORMS = [
  /(?<=:\/\/)[^\s/]+(?=@)/g,
  /(?<=\b(?:Bearer|Basic) )[\w+/.~=-]{16,}/g,
  /\b(?:suture_[\w-]{43,}|gh[pousr]_\w{20,}|github_pat_\w+)/g,
  /(?<=PRIVATE KEY-----)[\w\s+/=\\]{32,}/g,
];

/** For text that may quote another program's error. It knows the secrets in these variables, and others by their form. */
export function withoutSecrets(variables: NodeJS.ProcessEnv): (text: string) => string {
  const known = Object.entries(variables)
    .flatMap(([name, value = '']) => (SECRET_NAME.test(name) ? [value, ...headerValuesIn(name, value)] : []))
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
  return (text) => [...known, ...SECRET_FORMS].reduce<string>((rest, secret) => rest.replaceAll(secret, '***'), text);
}

/** OpenTelemetry's lists are `name=value,name=value`, and a collector's refusal may quote one value. */
function headerValuesIn(name: string, list: string): string[] {
  return name.endsWith('HEADERS') ? list.split(',').map((pair) => pair.slice(pair.indexOf('=') + 1).trim()) : [];
}
