// The twelve tabular algorithms, at the levels returns, updates and agent.
// Check it with: nstep check -- node nstep.js
// The site's playground runs on it too.

const sum = (numbers) => numbers.reduce((total, x) => total + x, 0);
const product = (numbers) => numbers.reduce((total, x) => total * x, 1);

// A moment is one time k of an episode: the reward R that led to the state S and, unless S is
// terminal, the action A with its b and sigma. An update sees the moments from tau to h, each with
// what the table now says of it: V or Q, and pi, rho and Vbar. At a terminal state they are all 0.
const TERMINAL = { V: 0, Q: 0, Vbar: 0, pi: 0, rho: 0, storedRho: 0, sigma: 0 };

// A return starts as the horizon's `bootstrap`, and goes back one step at a time.
// Back at the moment `now`, it is a function of the return G of the moment `next`.
const sampled = (G, now, next, gamma) => next.R + gamma * G;
const perDecision = (G, now, next, gamma) => now.rho * sampled(G, now, next, gamma);
const controlVariate = (G, now, next, gamma) =>
  perDecision(G, now, next, gamma) + (1 - now.rho) * now.V;
const traced = (trace) => (G, now, next, gamma) =>
  next.R + gamma * (next.Vbar + trace(next) * (G - next.Q));
const treeBackup = traced(({ pi }) => pi);
const qSigma = traced(({ sigma, storedRho, pi }) => sigma * storedRho + (1 - sigma) * pi);
const mixed = (G, now, next, gamma) =>
  next.sigma * sampled(G, now, next, gamma) + (1 - next.sigma) * treeBackup(G, now, next, gamma);

// `weighted` is the slice of the window whose ratios weight the update.
const ALGORITHMS = {
  "td": { bootstrap: "V", back: sampled },
  "off-policy-td": { bootstrap: "V", back: sampled, weighted: [0, -1] },
  "per-decision-td": { bootstrap: "V", back: perDecision },
  "control-variate-td": { bootstrap: "V", back: controlVariate },
  "sarsa": { bootstrap: "Q", back: sampled },
  "expected-sarsa": { bootstrap: "Vbar", back: sampled },
  "off-policy-sarsa": { bootstrap: "Q", back: sampled, weighted: [1] },
  "off-policy-expected-sarsa": { bootstrap: "Vbar", back: sampled, weighted: [1, -1] },
  "control-variate-sarsa": { bootstrap: "Q", back: traced(({ rho }) => rho) },
  "tree-backup": { bootstrap: "Q", back: treeBackup },
  "q-sigma": { bootstrap: "Q", back: qSigma },
  "q-sigma-mixed": { bootstrap: "Q", back: mixed },
};

/** The probability of each action in the state S, by the table as it stands. */
function probabilities(policy, values, S, epsilon = policy.epsilon) {
  if (policy.table) return policy.table[S];
  const row = values[S];
  const best = [...row.keys()].filter((a) => row[a] === Math.max(...row));
  const greedy = policy.ties === "split" ? best : [best[0]];
  const share = (1 - epsilon) / greedy.length;
  return row.map((_, a) => epsilon / row.length + (greedy.includes(a) ? share : 0));
}

/** The index that the draw u picks. */
function pick(chances, u) {
  let total = 0;
  const index = chances.findIndex((p) => u < (total += p));
  return index >= 0 ? index : chances.findLastIndex((p) => p > 0);
}

/** The moments of a recorded episode. */
function* replay({ states, actions = [], rewards, terminated, behaviour = [], sigmas = [] }) {
  for (const [k, S] of states.entries()) {
    const terminal = terminated && k === rewards.length;
    yield { R: rewards[k - 1], S, terminal, A: actions[k], b: behaviour[k], sigma: sigmas[k] };
  }
}

/** The moments of a new episode. Each action is chosen lazily, so it sees the updates so far. */
function* play(draws, { mdp, behaviour, values }) {
  let R;
  let S = pick(mdp.start, draws.start_draw);
  for (let k = 0; !mdp.terminal.includes(S); k++) {
    const chances = probabilities(behaviour, values, S, draws.behaviour_epsilon);
    const A = pick(chances, draws.action_draws[k]);
    yield { R, S, terminal: false, A, b: chances[A], sigma: draws.sigmas?.[k] };
    if (k === draws.transition_draws.length) return;
    const outcomes = mdp.transitions[S][A];
    const index = pick(outcomes.map((o) => o.probability), draws.transition_draws[k]);
    ({ reward: R, next_state: S } = outcomes[index]);
  }
  yield { R, S, terminal: true };
}

/** A moment, with what the table and the target policy now say of it. */
function read(moment, { values, target }, episode) {
  const { S, A, b, terminal } = moment;
  if (terminal) return { ...moment, ...TERMINAL };
  const pi = target ? probabilities(target, values, S, episode.epsilon) : [];
  const estimates = Array.isArray(values[S])
    ? { Q: values[S][A], Vbar: sum(pi.map((p, a) => p * values[S][a])) }
    : { V: values[S] };
  return { ...moment, ...estimates, pi: pi[A], rho: pi[A] / b };
}

/** The window of each update in turn, as soon as its last action has been chosen. */
function* windows(moments, input, episode) {
  const window = [];
  function advance() {
    const seen = window.map((moment) => read(moment, input, episode));
    window.shift();
    return seen;
  }
  for (const moment of moments) {
    window.push({ ...moment, storedRho: read(moment, input, episode).rho });
    if (window.length > input.n) yield advance();
  }
  while (window.length > 1) yield advance();
}

function nStepReturn({ bootstrap, back }, window, gamma) {
  const stepBack = (G, now, k) => back(G, now, window[k + 1], gamma);
  return window.slice(0, -1).reduceRight(stepBack, window.at(-1)[bootstrap]);
}

function weight({ weighted = [0, 0] }, window) {
  return product(window.slice(...weighted).filter((m) => !m.terminal).map((m) => m.rho));
}

/** Learn from one episode, and give each update as soon as it is made. */
function* learn(algorithm, moments, input, episode) {
  const { values, gamma } = input;
  const alpha = episode.alpha ?? input.alpha;
  for (const window of windows(moments, input, episode)) {
    const { S, A } = window[0];
    const [row, i] = Array.isArray(values[S]) ? [values[S], A] : [values, S];
    const before = row[i];
    const G = nStepReturn(algorithm, window, gamma);
    const rho = weight(algorithm, window);
    row[i] += alpha * rho * (G - before);
    yield { S, A, G, rho, before, after: row[i] };
  }
}

const newValues = (updates) => Array.from(updates, ({ after }) => after);

/** Pass the moments on, and write them into an episode as they go by. */
function* record(moments, episode) {
  for (const moment of moments) {
    if (episode.states.length > 0) episode.rewards.push(moment.R);
    episode.states.push(moment.S);
    if (!moment.terminal) episode.actions.push(moment.A);
    episode.terminated = moment.terminal;
    yield moment;
  }
}

const LEVELS = {
  returns(algorithm, input) {
    const all = input.episodes.map((e) => [...windows(replay(e), input, e)]);
    const each = (f) => all.map((episode) => episode.map(f));
    return {
      returns: each((window) => nStepReturn(algorithm, window, input.gamma)),
      ratios: algorithm.weighted && each((window) => weight(algorithm, window)),
    };
  },
  updates(algorithm, input) {
    const updates = input.episodes.map((e) => newValues(learn(algorithm, replay(e), input, e)));
    return { updates, values: input.values };
  },
  agent(algorithm, input) {
    const episodes = input.episodes.map(() => ({ states: [], actions: [], rewards: [] }));
    const updates = input.episodes.map((draws, i) =>
      newValues(learn(algorithm, record(play(draws, input), episodes[i]), input, draws)),
    );
    return { episodes, updates, values: input.values };
  },
};

function answer({ level, algorithm, input }) {
  if (!Object.hasOwn(LEVELS, level) || !Object.hasOwn(ALGORITHMS, algorithm)) {
    return { unsupported: `${algorithm} at the level ${level}` };
  }
  return { output: LEVELS[level](ALGORITHMS[algorithm], input) };
}

// Under Node, answer one request a line.
if (typeof require === "function") {
  require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
    const request = JSON.parse(line);
    console.log(JSON.stringify({ id: request.id, ...answer(request) }));
  });
}
