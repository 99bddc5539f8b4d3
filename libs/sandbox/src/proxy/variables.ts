/** Where each tool looks for the certificates to trust. */
export const CA_VARIABLES = [
  'SSL_CERT_FILE',
  'NODE_EXTRA_CA_CERTS',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
  'npm_config_cafile',
  'PIP_CERT',
  'CARGO_HTTP_CAINFO',
  'GIT_SSL_CAINFO',
];

export function proxyVariables(url: string, certificateFile?: string): Record<string, string> {
  // Yarn Berry reads none of the usual names.
  const names = ['http_proxy', 'HTTP_PROXY', 'https_proxy', 'HTTPS_PROXY', 'YARN_HTTP_PROXY', 'YARN_HTTPS_PROXY'];
  return {
    ...Object.fromEntries(names.map((name) => [name, url])),
    ...(certificateFile && Object.fromEntries(CA_VARIABLES.map((name) => [name, certificateFile]))),
    no_proxy: '',
    NO_PROXY: '',
    NODE_USE_ENV_PROXY: '1',
  };
}
