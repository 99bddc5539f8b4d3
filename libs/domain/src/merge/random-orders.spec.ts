import * as fc from 'fast-check';
import { CheckStatus } from '#events';
import { approval } from '../approval.js';
import { budget, budgetIdOf, dayOf } from '../budget.js';
import { Refusal } from '../decider.js';
import { digestAt, Merging } from '../fixtures/merging.js';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../limits.js';
import { autoMerges } from './auto-merges.js';

const CASES = { a: {}, b: {}, c: {}, young: { takesNewVersion: true }, ticket: { source: 'ticket' } };
const IDS = Object.keys(CASES);
const [MERGES_A_DAY, CAP_USD, SHARE_USD] = [1, 10, 6];

/** Services' work runs as tasks, each of which can be stopped at any read or write, and then resumed or killed. */
class Trial {
  stopped = [];
  /** The cases whose merge a task is driving: `forges` takes those in turn. */
  driven = new Set();
  violations = [];
  /** What really happened, kept apart from the log. */
  approved = new Set();
  rejected = new Set();
  passes = [];
  greenAtMs = {};
  offAtMs = { auto: -1, ann: Infinity };
  tallies = {};
  merges = [];

  constructor(swapped) {
    const world = new Merging(swapped);
    this.world = world;
    world.failing = (head, target) => ((numberIn(head) * 3 + numberIn(target)) % 7 === 6 ? ['regression'] : []);
    world.onMerge = (...given) => this.judge(...given);
    world.setPolicy({ autoMergesADay: MERGES_A_DAY });
    for (const id of IDS) world.build(id, CASES[id]);
  }

  /** At the instant at which the forge merges for Suture. */
  judge(id, asked, gatedAtMs) {
    const { head, built } = this.world.pulls[id];
    const demand = (holds, what) => holds || this.violations.push(what);
    const isRechecked = this.passes.some((pass) => pass.head === head && pass.atMs >= asked.atMs);
    demand(isRechecked && (this.greenAtMs[head] ?? Infinity) >= asked.atMs, 'an unverified head was merged');
    demand(!this.rejected.has(built.commit), 'a rejected fix was merged');
    this.merges.push({ id, automatic: asked.automatic });
    if (!asked.automatic) {
      demand(this.approved.has(digestAt(head)), 'an unapproved head was merged');
      return demand(this.offAtMs.ann >= asked.atMs, 'an approver had lost their role');
    }
    demand(
      this.offAtMs.auto >= asked.atMs && head === built.commit && !['young', 'ticket'].includes(id),
      'an unapproved head was merged',
    );
    return demand(this.tally('merges', gatedAtMs, 1) <= MERGES_A_DAY, 'too many merged alone');
  }

  tally(what, atMs, amount) {
    const key = what + dayOf(atMs);
    return (this.tallies[key] = (this.tallies[key] ?? 0) + amount);
  }

  async spend(n, io) {
    const [log, atMs, usd] = [this.world.log(io), this.world.nowMs, 2 + (n % 3)];
    const [day, reservationId] = [budgetIdOf(dayOf(atMs)), String(++this.world.serial)];
    const share = n % 2 ? { repositoryId: 'app', limitUsd: SHARE_USD } : undefined;
    const reserve = { type: 'Reserve', reservationId, usd, spenderId: 'run', limitUsd: CAP_USD, share };
    if (!(await log.execute(budget, day, reserve)).events[0].reservationId) return;
    const costUsd = n % 4 ? usd : 1;
    const isOver =
      this.tally('usd', atMs, costUsd) > CAP_USD || (share && this.tally('share', atMs, costUsd) > SHARE_USD);
    if (isOver) this.violations.push('the cap was overspent');
    await log.execute(budget, day, { type: 'Settle', reservationId, usd: costUsd });
  }

  start(fuel, work, release = () => undefined) {
    const task = { release };
    const io = () => {
      if (task.fuel-- > 0) return undefined;
      // Reads that are made side by side stop together.
      task.pause ??= new Promise((resume) => {
        task.resume = () => resume((task.pause = undefined));
        this.stopped.push(task);
        task.onStop();
      });
      return task.pause;
    };
    task.resume = () =>
      work(io)
        .catch((error) => error instanceof Refusal || this.violations.push(error.stack))
        .then(() => [release(), task.onStop()]);
    return this.resume(task, fuel);
  }

  resume(task, fuel) {
    return new Promise((onStop) => void Object.assign(task, { fuel, onStop }).resume());
  }

  take(n) {
    return this.stopped.splice(n % this.stopped.length, 1)[0];
  }

  drive(id, fuel) {
    if (this.driven.has(id)) return undefined;
    this.driven.add(id);
    return this.start(
      fuel,
      (io) => this.world.drive(id, io),
      () => this.driven.delete(id),
    );
  }

  finishRun(n, failure) {
    const { running, failing } = this.world;
    if (running.length === 0) return;
    const { proposed, commit, requestedAtMs: atMs } = running[n % running.length];
    if (!failure && failing(proposed.headCommit, commit).length === 0)
      this.passes.push({ head: proposed.headCommit, atMs });
    this.world.finishRun(n % running.length, failure);
  }

  async work(fuel) {
    while (this.world.running.length > 0) this.finishRun(0);
    for (const id of IDS) {
      await this.start(Infinity, (io) => this.world.follow(id, io));
      await this.drive(id, fuel);
    }
  }

  async finish() {
    while (this.stopped.length > 0) await this.resume(this.take(0), Infinity);
    for (let round = 0; round < 4; round++) await this.work(Infinity);
    this.world.setAuto(false);
    this.world.nowMs += DAY_MS;
    for (let round = 0; round < 2; round++) await this.work(Infinity);
    for (const id of IDS) {
      const [{ merge, merging, build }, onForge] = [this.world.case(id), this.world.pulls[id].merge];
      const isTrue = onForge?.bySuture
        ? merge?.approved && merge.receiptBlob.endsWith(onForge.commit)
        : !merge?.approved;
      if (merging || !isTrue || (onForge && build && !merge)) this.violations.push('a case does not say what happened');
    }
  }
}

const numberIn = (commit) => Number(commit.split('-')[1]);

const MOVES = {
  approve(trial, id, n, fuel) {
    // Now and then, the digest of a head that is long gone.
    const digest = digestAt(n % 4 ? trial.world.pulls[id].head : trial.world.pulls[id].built.commit);
    if (trial.offAtMs.ann !== Infinity) return undefined;
    trial.approved.add(digest);
    return trial.start(fuel, (io) => trial.world.approve(id, digest, io));
  },
  verify: (trial, id, _, fuel) => trial.start(fuel, (io) => trial.world.verify(id, io)),
  reject: (trial, id, _, fuel) =>
    trial.start(fuel, (io) =>
      trial.world.reject(id, 'No.', () => {
        if (!trial.world.case(id).build) trial.rejected.add(trial.world.pulls[id].built.commit);
        return io();
      }),
    ),
  rebuild: ({ world }, id) => !world.case(id).build && !world.pulls[id].merge && world.build(id, CASES[id]),
  push: ({ world }, id) => world.push(id),
  pushToTarget: ({ world }) => world.moveTarget(),
  mergeByHand: ({ world }, id, n) => n % 3 === 0 && world.mergeOnForge(id, 'someone'),
  protect: ({ world }, _, n) => (world.isProtected = n % 4 === 0),
  ci({ world, greenAtMs }, id, n) {
    const { head } = world.pulls[id];
    world.ci[head] = [CheckStatus.PASS, CheckStatus.PASS, CheckStatus.PENDING, CheckStatus.FAIL, undefined][n % 5];
    greenAtMs[head] = n % 5 < 2 ? Infinity : Math.min(greenAtMs[head] ?? Infinity, world.nowMs);
  },
  role({ world, offAtMs }, _, n) {
    world.setRoleOfAnn(n % 3 ? 'administrator' : 'viewer');
    offAtMs.ann = n % 3 ? Infinity : Math.min(offAtMs.ann, world.nowMs);
  },
  auto({ world, offAtMs }, _, n) {
    world.setAuto(n % 3 > 0);
    offAtMs.auto = n % 3 ? Infinity : Math.min(offAtMs.auto, world.nowMs);
  },
  jump: ({ world }, _, n) => (world.nowMs += [MINUTE_MS, HOUR_MS, HOUR_MS, 23 * HOUR_MS, 22 * DAY_MS][n % 5]),
  finishRun: (trial, _, n) => trial.finishRun(n, n % 5 === 0 ? 'It ran out of time.' : undefined),
  follow: (trial, id, _, fuel) => trial.start(fuel, (io) => trial.world.follow(id, io)),
  drive: (trial, id, _, fuel) => trial.drive(id, fuel),
  work: (trial, _id, _n, fuel) => trial.work(fuel),
  spend: (trial, _, n, fuel) => trial.start(fuel % 5, (io) => trial.spend(n, io)),
  resume: (trial, _, n, fuel) => trial.stopped.length > 0 && trial.resume(trial.take(n), fuel),
  crash: (trial, _, n) => trial.take(n)?.release(),
};
const OFTEN = ['approve', 'approve', 'work', 'work', 'work', 'resume', 'resume', 'spend', 'spend', 'crash', 'push'];

const move = fc.tuple(
  fc.constantFrom(...Object.keys(MOVES), ...OFTEN),
  fc.constantFrom(...IDS),
  fc.nat(59),
  fc.oneof(fc.nat(45), fc.constant(1000)),
);

async function search(swapped) {
  const merges = [];
  const property = fc.asyncProperty(fc.array(move, { minLength: 20, maxLength: 120, size: 'max' }), async (moves) => {
    const trial = new Trial(swapped);
    for (const [name, ...given] of moves) {
      trial.world.nowMs++;
      await MOVES[name](trial, ...given);
    }
    await trial.finish();
    merges.push(...trial.merges);
    if (trial.violations.length > 0) throw new Error(trial.violations[0]);
  });
  await fc.assert(property, { seed: 9, numRuns: 450, endOnFailure: Boolean(swapped), unbiased: true });
  return merges;
}

it('merges no unverified or unapproved head and overspends no cap, in any order of commands, pushes, crashes and clock jumps', async () => {
  const merges = await search(undefined);
  // Merging nothing would pass too.
  expect(merges.filter(({ automatic }) => automatic).length).toBeGreaterThan(50);
  expect(merges.filter(({ automatic }) => !automatic).length).toBeGreaterThan(200);
}, 60_000);

const bent = (decider, bend) => ({
  [decider.aggregate]: {
    ...decider,
    decide: (command, state, context) => decider.decide(...bend(command, state), context),
  },
});

it.each([
  ['a forge that merges whichever head it has', { forgeTakesAnyHead: true }, 'an unverified head was merged'],
  [
    'an approval that takes any digest',
    bent(approval, (command, state) => [{ ...command, digest: state?.subject.digest }, state]),
    'an unapproved head was merged',
  ],
  ['a day that forgets its merges', { 'auto-merges': { ...autoMerges, evolve: () => [] } }, 'too many merged alone'],
  [
    'a budget that overlooks calls under way',
    bent(budget, (command, state) => [command, command.type === 'Reserve' ? { ...state, reservations: [] } : state]),
    'the cap was overspent',
  ],
])(
  'finds the fault in %s',
  async (_, swapped, violation) => {
    await expect(search(swapped)).rejects.toMatchObject({ cause: { message: violation } });
  },
  60_000,
);
