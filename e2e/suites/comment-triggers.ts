import { eventually, lockedIn } from '#testing';
import { CALCULATOR, python, WEAK_YAML } from '../fixtures/code.js';
import { withDatabase } from '../fixtures/database.js';
import { backlogOf, connected, tested } from '../fixtures/fixes.js';
import { mutate } from '../fixtures/mutate.js';

const FLAGGED = "eval('(' + req.query.order + ')')";
const MENDED = 'JSON.parse(req.query.order)';
const BOT = 'coderabbitai[bot]';

const edit = (path, old_text, new_text) => ({ tool: 'edit_file', input: { path, old_text, new_text } });

/** One of Suture's own pull requests, for the finding in that package, or with null for the one in code. */
async function ownPullRequest(world, files, name, settings) {
  const repository = await connected(world, files, settings);
  expect(await repository.fix(name)).toMatchObject({ status: 'completed' });
  const pull = repository.forge.pullRequest(1);
  const replies = () => pull.comments(world.github.botLogin).map(({ body }) => body);
  /** The replies, once there are that many and none is of a run that is still going. */
  const settled = (count) =>
    eventually(() => {
      expect(replies()).toHaveLength(count);
      expect(replies().join()).not.toContain('will appear here');
      return replies();
    });
  const answerTo = async (act) => {
    const { length } = replies();
    await act();
    return (await settled(length + 1)).at(-1);
  };
  return Object.assign(pull, { repositoryId: repository.id, replies, settled, answerTo });
}

function rulesOf(world) {
  const add = (kind, text) =>
    world.graphql(
      `mutation { addCommentTrigger(input: { kind: ${kind}, text: "${text}" }) { ... on CommentTrigger { id } } }`,
    );
  const clear = async () => {
    for (const { id } of await world.graphql('{ commentTriggers { id } }')) {
      await world.graphql(`mutation { deleteCommentTrigger(id: "${id}") { __typename } }`);
    }
  };
  return { add, clear };
}

export function describeTriggersWithoutModel(getWorld) {
  it('manages comment triggers, which match only while enabled and on its own pull requests, and need a model', async () => {
    const world = getWorld();
    const pull = await ownPullRequest(world, { 'app.py': python(WEAK_YAML) }, null);
    const { id } = await world.cliJson('triggers', 'add', '--contains', 'tweak');
    expect(await world.cli('triggers', 'add', '--contains', 'TWEAK')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^DUPLICATE/),
    });
    await world.cli('triggers', 'pause', id);
    await pull.comment('writer', 'A tweak, please');
    // Its answer shows that the comment before it has been read.
    expect(await pull.answerTo(() => pull.comment('writer', '@suture help'))).toContain('What Suture does');

    await world.cli('triggers', 'edit', id, '--starts-with', '/Change');
    await world.cli('triggers', 'resume', id);
    expect(await world.cliJson('triggers', 'list')).toEqual([
      { id, kind: 'starts-with', text: '/Change', enabled: true },
    ]);
    const others = pull.repository.openPullRequest({ branch: 'mine', files: { 'a.txt': 'a' } });
    await others.comment('writer', '/change this');
    await pull.comment('writer', 'Do not /change this');
    expect(await pull.answerTo(() => pull.comment('reader', '/change this'))).toContain('write access');
    expect(await pull.answerTo(() => pull.comment('writer', '/CHANGE this'))).toContain('none is configured');
    expect([others, pull].map((it) => it.comments(world.github.botLogin).length)).toEqual([0, 3]);

    await world.cli('triggers', 'delete', id);
    expect(await world.cliJson('triggers', 'list')).toEqual([]);
  });
}

export function describeTriggersWithModel(getWorld, getModel) {
  describe("a comment on one of Suture's own pull requests", () => {
    let world, model;
    let files = 0;
    const configure = (input) => mutate(world, `configureOrganisation(input: { ${input} })`);

    async function calculator(settings) {
      const path = `revised${++files}.js`;
      model.script(path, edit(path, FLAGGED, MENDED), 'Parsed as JSON.');
      const project = { [path]: CALCULATOR, 'other.js': 'exports.a = 1;\n' };
      return Object.assign(await ownPullRequest(world, project, null, settings), { path });
    }

    beforeAll(async () => {
      [world, model] = [getWorld(), getModel()];
      await rulesOf(world).add('STARTS_WITH', '/suture');
      await rulesOf(world).add('CONTAINS', 'dear Suture');
      await rulesOf(world).add('USER', BOT);
    });
    afterEach(() => configure('holds: AUTOMATIC, history: false, paused: false'));
    afterAll(() => rulesOf(world).clear());

    it("has the fix revised beside a person's commit, though never so that a finding is back or new", async () => {
      const pull = await calculator({ maxIterations: 2, maxRounds: 5 });
      const { path } = pull;
      await pull.pushAsPerson({ [path]: `// Orders.\n${pull.read(path)}`, 'notes.txt': 'Mine.\n' });
      const head = pull.head();

      model.script(
        'as it was',
        edit(path, MENDED, FLAGGED),
        'Done.',
        edit(path, 'res.json(', 'eval(req.query.x);\n  res.json('),
        'Done.',
      );
      const refuted = await pull.answerTo(() => pull.comment('writer', '/suture Put it back as it was'));
      expect(refuted).toMatch(/not changed.*No attempt was verified \(2 made\)/s);
      expect(model.requests.at(-1).messages[0].text).toContain('The rescan still reports');

      model.script('other file', edit('other.js', '1', '2'), 'I may not edit that.');
      expect(await pull.answerTo(() => pull.review('writer', 'Now, DEAR suture, change the other file'))).toContain(
        'made no change. I may not',
      );
      expect(pull.head()).toBe(head);

      const revised = "JSON.parse(req.query.order ?? '{}')";
      model.script('missing order', edit(path, MENDED, revised), 'Gave it a default.');
      const reply = await pull.answerTo(() => pull.commentInline('writer', path, 6, '/suture Allow a "missing order"'));
      expect(reply).toContain('Revised the fix');
      expect(pull.read(path)).toBe(`// Orders.\n${CALCULATOR.replace(FLAGGED, revised)}`);
      expect(pull.commits()).toHaveLength(3);
      const quoted = JSON.stringify({ author: 'writer', text: '/suture Allow a "missing order"', file: path, line: 6 });
      expect(model.requests.at(-1).messages[0].text).toContain(quoted);

      await eventually(() => expect(pull.body).toMatch(/words: Parsed as JSON.*words: Gave it a default/s));

      const runId = /suture:(\w+)/.exec(reply)[1];
      expect((await world.cli('runs', 'show', runId, '--transcript')).stdout).toMatch(/person writer\n.*missing order/);
      expect(JSON.stringify(await world.graphql(`{ run(id: "${runId}") { events { json } } }`))).not.toContain(
        'missing order',
      );
    });

    it('waits for the run that is going, and a bot that answers every reply stops at the round limit', async () => {
      const pull = await calculator({ maxRounds: 2 });
      const [thinking, answer] = [Promise.withResolvers(), Promise.withResolvers()];
      model.script('First thought', () => (thinking.resolve(), answer.promise), 'Done.');
      model.script(
        /Second thought.*Third thought|Third thought.*Second thought/s,
        edit(pull.path, '// One.', '// Two.'),
        'Done.',
      );
      await pull.comment(BOT, 'First thought');
      await thinking.promise;
      expect((await world.graphql('{ budget { reservedUsd } }')).reservedUsd).toBeGreaterThan(0);
      await pull.comment(BOT, 'Second thought');
      await pull.comment(BOT, 'Third thought');
      answer.resolve(edit(pull.path, `${MENDED};`, `${MENDED}; // One.`));
      await pull.settled(2);
      expect(pull.read(pull.path)).toContain('// Two.');

      expect(await pull.answerTo(() => pull.comment(BOT, 'Thanks!'))).toContain('maximum rounds (2)');
      await pull.comment(BOT, 'I see.');
      expect(await pull.answerTo(() => pull.comment('writer', '@suture help'))).toContain('What Suture does');
    });

    it('is dropped if its rule is paused while it waits', async () => {
      const { id } = await rulesOf(world).add('STARTS_WITH', '/later');
      const pull = await calculator();
      const [thinking, answer] = [Promise.withResolvers(), Promise.withResolvers()];
      const logged = (type) =>
        eventually(async () => {
          const sql = `select 1 from event queued join event logged using (aggregate_id)
            where queued.type = 'CommentQueued' and queued.json like ? and logged.type = ?`;
          const rows = await withDatabase(world.database.url, ({ em }) => em.execute(sql, [`%${id}%`, type]));
          expect(rows).not.toEqual([]);
        });
      model.script('Think it over', () => (thinking.resolve(), answer.promise));
      await pull.comment('writer', '/suture Think it over');
      await thinking.promise;
      await pull.comment('writer', '/later Change it');
      await logged('CommentQueued');
      await world.cli('triggers', 'pause', id);
      answer.resolve('It is fine as it is.');
      await logged('CommentsDropped');
      expect(await pull.settled(1)).toEqual([expect.stringContaining('made no change')]);
      expect(JSON.stringify(model.requests)).not.toContain('/later');
    });

    it('changes an upgrade through its manifest, unheld, rewrites its text after a pause, and adds neither a dependency nor a script', async () => {
      await configure('history: true');
      const pull = await ownPullRequest(world, await tested(world, ['merge']), 'merge', { maxIterations: 1 });
      const [range] = /"merge": ".*"/.exec(pull.read('package.json'));
      const ask = (text, ...change) => {
        model.script(text, edit('package.json', ...change), 'Done.');
        return pull.answerTo(() => pull.comment(BOT, text));
      };
      expect(await ask('Add pinner', range, `${range}, "pinner": "1.0.0"`)).toMatch(
        /not changed.*No attempt was verified.*pinner/s,
      );
      expect(await ask('Add a hook', '"scripts": {', '"scripts": { "postinstall": "true",')).toMatch(
        /not changed.*No attempt was verified.*scripts\.postinstall/s,
      );

      // A pause just after the commit keeps the text from being written.
      await configure('holds: BINDING');
      const { title, body } = pull;
      const committing = world.github.hold('graphql/create-commit', 'after');
      const replying = ask('Take the latest', range, '"merge": "^1.0.2"');
      await committing.reached;
      await configure('paused: true');
      committing.release();
      const [{ id: runId }] = await world.list(`runs(repositoryId: "${pull.repositoryId}", first: 1)`, 'id');
      await backlogOf(world, { id: pull.repositoryId }).ended(runId);
      expect(await world.cliJson('runs', 'show', runId)).toMatchObject({ status: 'completed' });
      expect(pull).toMatchObject({ title, body });
      await configure('paused: false');

      const reply = await replying;
      expect(reply).toMatch(/Revised the fix.*lockfile.*tests/s);
      expect(lockedIn(pull.read('package-lock.json'), 'merge')).toBe('1.0.2');
      expect(pull.commits()).toHaveLength(2);
      await eventually(() => expect(pull.title).toBe('[Suture] Upgrade merge from 1.0.0 to 1.0.2'));
      expect(pull.body).toMatch(/^Requested by.*1\.0\.2.*Conversation history.*Take the latest.*<\/details>/s);
      expect(pull.body).not.toContain('1.0.1');
    }, 120_000);
  });
}

export function describeTriggersOnGitea(getWorld, getGitea, getModel) {
  it("has a comment that matches a trigger revise Suture's own pull request", async () => {
    const [world, gitea, model] = [getWorld(), getGitea(), getModel()];
    const collaborators = { writer: 'write', reader: 'read', critic: 'read' };
    const forge = await gitea.createRepository('revised', { 'revised.js': CALCULATOR }, { collaborators });
    const repository = backlogOf(world, { id: (await world.connect({ address: forge.url })).id, forge });
    model.script('revised.js', edit('revised.js', FLAGGED, MENDED), 'Parsed as JSON.');
    await rulesOf(world).add('CONTAINS', 'dear Suture');
    await rulesOf(world).add('USER', 'Critic');
    await repository.fix(null);
    const pull = await forge.pullRequest(1);
    const lastReply = (count, text) =>
      eventually(async () => {
        const replies = await pull.comments(gitea.botLogin);
        expect([replies.length, replies.at(-1).body]).toEqual([count, expect.stringContaining(text)]);
      });

    await pull.comment('reader', 'Please, dear Suture, change it');
    await lastReply(1, 'write access');
    const revised = "JSON.parse(req.query.order ?? '{}')";
    model.script('missing order', edit('revised.js', MENDED, revised), 'Gave it a default.');
    await pull.commentInline('writer', 'revised.js', 5, 'Please, DEAR SUTURE, allow a missing order');
    await lastReply(2, 'Revised the fix');
    expect([await pull.read('revised.js'), (await pull.commits()).length]).toEqual([
      CALCULATOR.replace(FLAGGED, revised),
      2,
    ]);
    await eventually(async () => expect((await forge.listPullRequests())[0].body).toContain('Gave it a default.'));

    model.script('Is it safe', 'It is.');
    await pull.comment('critic', 'Is it safe?');
    await lastReply(3, 'made no change');
    await rulesOf(world).clear();
    await world.configure({ repositoryId: repository.id, enabled: false });
  }, 120_000);
}
