const TESTS = '\\.(spec|contract)\\.ts$|/fixtures/|^e2e/|^libs/testing/';

export default {
  forbidden: [
    {
      name: 'no-service-imports-another',
      severity: 'error',
      from: { path: '^services/([^/]+)/' },
      to: { path: '^services/', pathNot: '^services/$1/' },
    },
    {
      name: 'libraries-know-no-program',
      severity: 'error',
      from: { path: '^libs/' },
      to: { path: '^(services|cli|bench|chaos|eval|e2e)/' },
    },
    {
      name: 'the-console-speaks-only-graphql',
      severity: 'error',
      from: { path: '^services/console/', pathNot: `${TESTS}|\\.generated\\.ts$` },
      to: { pathNot: '^(services/console|node_modules)/' },
    },
    {
      name: 'shared-console-code-knows-no-page',
      severity: 'error',
      from: { path: '^services/console/src/(api|session|ui)/' },
      to: { path: '^services/console/', pathNot: '^services/console/src/(api|session|ui)/' },
    },
    {
      name: 'domain-is-pure',
      severity: 'error',
      from: { path: '^libs/domain/', pathNot: TESTS },
      to: { pathNot: '^libs/(domain|events)/|^(node:)?(crypto|util)$|node_modules/picomatch/' },
    },
    {
      name: 'libraries-have-one-entry',
      severity: 'error',
      from: { path: '^(libs/[^/]+|services|cli|bench|chaos|eval|e2e)/' },
      to: { path: '^libs/', pathNot: '^$1/|^libs/[^/]+/src/index\\.ts$|/fixtures/' },
    },
    {
      name: 'scan-and-fix-load-neither-nest-nor-nats',
      severity: 'error',
      from: { path: '^cli/src/local/', pathNot: TESTS },
      to: { path: 'node_modules/@(nestjs|nats-io)/', reachable: true },
    },
    {
      name: 'only-forges-reaches-a-forge',
      severity: 'error',
      from: { pathNot: `^libs/forge/|^services/(forges|ingest)/|${TESTS}` },
      to: { path: '^libs/forge/' },
    },
    {
      name: 'test-code-stays-in-tests',
      severity: 'error',
      from: { pathNot: `${TESTS}|^(bench|chaos)/` },
      to: { path: TESTS, pathNot: 'node_modules' },
    },
    {
      name: 'no-format-imports-another',
      severity: 'error',
      from: { path: '^libs/dependencies/src/formats/([^/]+)/' },
      to: { path: '^libs/dependencies/src/formats/', pathNot: '^libs/dependencies/src/formats/$1/' },
    },
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
    {
      name: 'imports-resolve',
      severity: 'error',
      from: { pathNot: '\\.generated\\.ts$|/fixtures/.*\\.[cm]js$' },
      to: { couldNotResolve: true },
    },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['suture-source', 'import', 'require', 'node', 'default', 'types'],
    },
  },
};
