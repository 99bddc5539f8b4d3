import { eventually, startJira, startLinear } from '#testing';
import { python, WEAK_YAML } from '../fixtures/code.js';
import { connected, tested } from '../fixtures/fixes.js';

const APP = python(WEAK_YAML);
const REFUSAL = '... on Refusal { code message }';
const CHANGE = `{ ... on TicketChange { pending ticket { key url } } ${REFUSAL} }`;
const RUN = `{ ... on Run { id } ${REFUSAL} }`;
const REQUIRED = { code: 'TICKET_REQUIRED' };

export function ticketsIn(world) {
  const mutate = (call) => world.graphql(`mutation { ${call} }`);
  return {
    mutate,
    connect: (name, { kind, ...account }) =>
      world.graphql(
        `mutation ($input: ConnectTrackerInput!) { connectTracker(input: $input) { ... on Tracker { id } ${REFUSAL} } }`,
        { input: { ...account, name, kind: kind.toUpperCase().replaceAll('-', '_') } },
      ),
    link: (id, key) => mutate(`linkTicket(ids: ["${id}"], key: "${key}") ${CHANGE}`),
    create: (id, more = '') => mutate(`createTicket(ids: ["${id}"], ${more}) ${CHANGE}`),
    unlink: (id) => mutate(`unlinkTickets(ids: ["${id}"]) ${CHANGE}`),
    fix: (id, more = '') => mutate(`fixNow(input: { id: "${id}", ${more} }) ${RUN}`),
    keyOf: async (id) => (await world.graphql(`{ finding(id: "${id}") { ticket { key } } }`)).ticket?.key,
    organisation: (input) => mutate(`configureOrganisation(input: { ${input} }) { __typename }`),
  };
}

export function describeTickets(getWorld) {
  describe('tickets', () => {
    let world, jira, linear, tickets;
    const findingsOf = async ({ id, hasFindings }, count) => {
      await hasFindings(count);
      const { nodes } = await world.graphql(
        `{ findings(filter: { repositoryId: "${id}" }) { nodes { id file fingerprint remediationId } } }`,
      );
      return nodes.toSorted((a, b) => a.file.localeCompare(b.file));
    };

    beforeAll(async () => {
      world = getWorld();
      tickets = ticketsIn(world);
      [jira, linear] = await Promise.all([startJira('jira-cloud'), startLinear()]);
      const { url, token, email } = jira.account;
      const args = [
        'trackers',
        'connect',
        'jira',
        '--kind',
        'jira-cloud',
        '--url',
        url,
        '--email',
        email,
        '--project',
        'eng',
      ];
      const env = { SUTURE_URL: world.url, SUTURE_TOKEN: world.env.SUTURE_ADMIN_TOKEN, SUTURE_TRACKER_TOKEN: token };
      expect((await world.user.suture({ dir: world.user.home }, args, env)).stdout).toMatch(
        /jira +jira-cloud +yes +ENG/,
      );
      expect(await tickets.connect('linear', linear.account)).toEqual({ id: 'linear' });
    });
    afterEach(() => tickets.organisation('requireTicket: false, paused: false'));
    afterAll(async () => {
      await tickets.mutate('disconnectTracker(id: "jira") { __typename }');
      await world.cli('trackers', 'disconnect', 'linear');
      expect(await world.graphql('{ trackers { id isDefault } }')).toEqual([{ id: 'forge', isDefault: true }]);
      await Promise.all([jira.close(), linear.close()]);
    });

    it('checks a tracker when it is saved, and when asked', async () => {
      expect(await tickets.connect('other', { ...linear.account, token: 'not-the-token' })).toMatchObject({
        code: 'TRACKER_REFUSED',
      });
      expect(await tickets.connect('other', { ...linear.account, url: 'http://tracker.example' })).toMatchObject({
        code: 'INVALID_INPUT',
      });
      expect(await world.cliJson('trackers', 'test', 'jira')).toMatchObject({ id: 'jira', account: 'Suture bot' });
      const { token } = linear.account;
      linear.account.token = 'rotated';
      expect(await tickets.mutate(`testTracker(id: "linear") { ${REFUSAL} }`)).toMatchObject({
        code: 'TRACKER_REFUSED',
      });
      linear.account.token = token;
      expect((await world.cliJson('trackers', 'list')).map(({ id }) => id)).toEqual(['forge', 'jira', 'linear']);
    });

    it('reach the pull request, and are told once when it opens and once when it merges', async () => {
      const repository = await connected(world, await tested(world, ['merge']));
      const [{ id, remediationId }] = await findingsOf(repository, 1);
      expect(await tickets.link(id, 'ENG-999')).toMatchObject({ code: 'NO_SUCH_TICKET' });
      const key = jira.add('Upgrade merge');
      expect(await world.cliJson('tickets', 'link', key.toLowerCase(), remediationId)).toMatchObject({
        key,
        findingIds: [id],
      });

      jira.hold('comment', 'after').fail(502);
      await repository.ended((await tickets.fix(id)).id);
      const pullRequest = repository.forge.pullRequest(1);
      expect(pullRequest.title).toBe(`[Suture] ${key}: Upgrade merge from 1.0.0 to 1.0.1`);
      expect(pullRequest.body).toContain(`Tracked in [${key}](${jira.url}/browse/${key}).`);
      const notes = () => jira.tickets.at(-1).comments.map((comment) => JSON.stringify(comment));
      await eventually(() => expect(notes()).toEqual([expect.stringContaining(pullRequest.url)]));

      pullRequest.draft = false;
      await pullRequest.merge();
      await repository.hasFindings(0);
      await eventually(() =>
        expect(notes()).toEqual([expect.stringContaining('opened'), expect.stringContaining('was merged')]),
      );
      expect(
        await world.cliJson('tickets', 'list', '--repo', repository.id, '--status', 'any', '--ticket', key),
      ).toMatchObject([{ key, tracker: 'jira', findingCount: 1, openFindingCount: 0 }]);
    });

    it('are made once when an answer is lost, and on the forge wait for a pause to end', async () => {
      const repository = await connected(world, { 'a.py': APP, 'b.py': APP, 'c.py': APP, 'd.py': APP, 'e.py': APP });
      const [a, b, c, d, e] = await findingsOf(repository, 5);
      const before = jira.tickets.length;

      // Jira's search does not show the ticket at first, which must not be taken for there being none.
      jira.indexLags = true;
      jira.hold('create', 'after').fail(502);
      const [asked, searched] = [
        tickets.create(a.id, 'idempotencyKey: "once"'),
        [1, 2, 3].map(() => jira.hold('read', 'after')),
      ];
      for (const hold of searched) hold.release();
      await searched[2].reached;
      expect(await tickets.create(a.id)).toMatchObject({ code: 'ALREADY_REQUESTED' });
      jira.indexLags = false;
      const made = await asked;
      expect(await tickets.create(a.id, 'idempotencyKey: "once"')).toMatchObject({
        ticket: { key: jira.tickets.at(-1).key },
      });
      expect([made.code, jira.tickets.slice(before)]).toMatchObject([
        undefined,
        [{ title: expect.stringContaining('in a.py of example/') }],
      ]);

      const dropped = jira.hold('create', 'before');
      const again = tickets.create(e.id);
      await dropped.reached;
      await world.pass(5 * 60_000);
      dropped.fail(502);
      await again;
      await eventually(async () =>
        expect([await tickets.keyOf(e.id)]).toEqual(jira.tickets.slice(before + 1).map(({ key }) => key)),
      );

      linear.hold('create', 'before').fail(403);
      expect(await tickets.create(b.id, 'tracker: "linear"')).toMatchObject({ code: 'TRACKER_REFUSED' });
      expect(await world.cliJson('tickets', 'create', a.id, b.id, '--tracker', 'linear')).toMatchObject({
        key: 'SEC-1',
        findingIds: [b.id],
      });
      expect(linear.tickets).toMatchObject([{ description: expect.stringContaining('at b.py:4') }]);

      await tickets.organisation('paused: true');
      expect(await world.cliJson('trackers', 'default', 'forge')).toMatchObject({ isDefault: true });
      expect(await tickets.create(c.id)).toMatchObject({ code: 'TRACKER_NOT_NAMED' });
      expect(await tickets.create(c.id, 'tracker: "forge"')).toEqual({ pending: true, ticket: null });
      const theirs = repository.forge.openIssue('Theirs', '', 'writer');
      expect(await tickets.link(d.id, theirs.number)).toMatchObject({
        ticket: { key: `#${theirs.number}`, url: theirs.url },
      });
      expect(repository.forge.issues).toHaveLength(1);
      world.github.hold('issues/create', 'after').fail(502);
      await tickets.organisation('paused: false');
      await eventually(async () => expect(await tickets.keyOf(c.id)).toBe(`#${theirs.number + 1}`));
      expect(repository.forge.issues).toHaveLength(2);
    });

    it('when required, are needed for every way to a fix, up to its publication', async () => {
      const repository = await connected(world, { 'a.py': APP, 'b.py': APP, 'c.py': APP }, { maxOpenPullRequests: 1 });
      const { id, forge, ended, run } = repository;
      const [a, b, c] = await findingsOf(repository, 3);
      const startRun = (more = '') =>
        tickets.mutate(`startRun(input: { repositoryId: "${id}", goal: FIX, ${more} }) ${RUN}`);
      await world.cli('settings', 'set', '--require-ticket');
      const issue = forge.openIssue('Mend these', '', 'writer');
      for (const finding of [a, b]) await tickets.link(finding.id, `#${issue.number}`);
      const refused = [
        await tickets.fix(c.id, 'hold: false'),
        await startRun(),
        await startRun(`fingerprints: ["${c.fingerprint}"]`),
      ];
      expect(refused).toMatchObject([REQUIRED, REQUIRED, REQUIRED]);
      expect((await world.cli('findings', 'fix', c.id, '--open')).stderr).toMatch(/^TICKET_REQUIRED/);

      const preview = await world.graphql(
        `{ previewBatch(input: { filter: { repositoryId: "${id}" }, hold: true }) { id skipped { code reason } } }`,
      );
      expect(preview.skipped).toEqual([{ ...REQUIRED, reason: expect.stringContaining(c.id) }]);
      await tickets.mutate(`startBatch(previewId: "${preview.id}") { __typename }`);
      const { runId } = await eventually(async () => {
        const requests = await repository.requests();
        expect(requests.map(({ stage }) => stage).toSorted()).toEqual(['AWAITING_APPROVAL', 'WAITING']);
        return requests.find((it) => it.runId);
      });
      expect(await world.cliJson('tickets', 'unlink', a.id, b.id)).toMatchObject({ findingIds: { length: 2 } });
      const { approval } = await run(runId);
      await tickets.mutate(`grantApproval(id: "${approval.id}", digest: "${approval.digest}") { __typename }`);
      await repository.reaches('ENDED', 'ENDED');
      const why = { reason: expect.stringContaining('A ticket is required') };
      expect([await repository.requests(), forge.branches()]).toMatchObject([[why, why], ['main']]);

      const rerun = () => tickets.mutate(`rerun(id: "${runId}", hold: false) ${RUN}`);
      expect(await rerun()).toMatchObject(REQUIRED);
      for (const finding of [a, b]) await tickets.link(finding.id, `#${issue.number}`);
      await ended((await rerun()).id);
      expect(forge.pullRequest(1).body).toContain(issue.url);
      await eventually(() =>
        expect(issue.comments()).toMatchObject([{ body: expect.stringContaining(forge.pullRequest(1).url) }]),
      );
      expect(await tickets.link(c.id, '#1')).toMatchObject({ code: 'NO_SUCH_TICKET' });

      const theirs = forge.openPullRequest({ branch: 'topic', files: { 'new.py': APP } });
      await theirs.comment('writer', '@suture');
      await eventually(() => expect(theirs.read('new.py')).toContain('safe_load'));
    });
  });
}
