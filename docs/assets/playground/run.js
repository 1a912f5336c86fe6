// A run of nstep.js in a world, one time step at a time. It never touches the page.

/** Uniform draws from [0, 1). Each episode has a stream of its own, so two runs share them all. */
function drawsOf(seed, episode, steps) {
  let state = Math.imul(seed, 0x2c1b3c6d) ^ Math.imul(episode + 1, 0x297a2d39);
  function draw() {
    let x = (state = (state + 0x9e3779b9) | 0);
    x = Math.imul(x ^ (x >>> 16), 0x85ebca6b);
    x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
    return ((x ^ (x >>> 16)) >>> 0) / 2 ** 32;
  }
  const several = (length) => Array.from({ length }, draw);
  return { start_draw: draw(), action_draws: several(steps + 1), transition_draws: several(steps) };
}

class Run {
  /** `settings` has algorithm (its facts), n, alpha, gamma, epsilon, b (the ε of b) and sigma. */
  constructor(world, settings, seed) {
    const { algorithm, n, alpha, gamma, epsilon } = settings;
    const { mdp } = world;
    const best = bestValues(mdp, gamma, epsilon);
    // State values give nothing to be greedy on, so their policies are fixed.
    const policy = (epsilon) =>
      algorithm.stateValues
        ? { table: epsilonGreedyTable(best.q, epsilon) }
        : { epsilon, ties: "split" };
    Object.assign(this, { world, settings, seed });
    this.truth = algorithm.stateValues ? best.v : best.q;
    this.values = this.truth.map((row) => (algorithm.stateValues ? 0 : row.map(() => 0)));
    this.input = { mdp, n, alpha, gamma, values: this.values, target: policy(epsilon) };
    this.input.behaviour = policy(algorithm.offPolicy ? settings.b : epsilon);
    this.overflowed = false;
    this.now = { t: -1, window: [mdp.start.indexOf(1)] };
  }

  /** Play an episode. After each time t it gives way, and `now` says what has just happened. */
  *episode(number) {
    if (this.overflowed) return;
    const { algorithm, n, sigma } = this.settings;
    const draws = drawsOf(this.seed, number, this.world.stepCap);
    draws.sigmas = draws.action_draws.map(() => sigma);
    const played = (this.played = { states: [], actions: [], rewards: [] });
    const moments = record(play(draws, this.input), played);
    let t = 0;
    let tau = 0;
    for (const update of learn(ALGORITHMS[algorithm.id], moments, this.input, draws)) {
      // `learn` gives nothing before the first update: show the steps up to it on the old table.
      this.write(update, update.before);
      for (; t < Math.min(tau + n, played.rewards.length) - 1; t++) {
        yield (this.now = { t, window: played.states.slice(0, t + 2) });
      }
      this.write(update, update.after);
      this.overflowed = !Number.isFinite(update.after);
      t = tau + n - 1;
      yield (this.now = { t: t++, window: played.states.slice(tau++), update });
      if (this.overflowed) return;
    }
  }

  write({ S, A }, value) {
    if (this.settings.algorithm.stateValues) this.values[S] = value;
    else this.values[S][A] = value;
  }

  /** What the learning curve can show of the latest episode. */
  measures() {
    if (this.overflowed) return { error: NaN, steps: NaN, reward: NaN };
    const entries = (table) => this.world.states.flatMap((s) => table[s]);
    const truth = entries(this.truth);
    const errors = entries(this.values).map((x, i) => x - truth[i]);
    const { rewards } = this.played;
    const error = Math.hypot(...errors) / Math.sqrt(errors.length);
    return { error, steps: rewards.length, reward: sum(rewards) };
  }
}

/** Add the measures of each episode of a run to `curve`, giving way after each time step. */
function* measureRun(run, curve) {
  for (let number = 0; number < run.world.episodes; number++) {
    yield* run.episode(number);
    (curve[number] ??= []).push(run.measures());
  }
}
