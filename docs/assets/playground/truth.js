// The values that a learner should reach: those of the world's best ε-greedy policy.

/** The x of A x = y, where each row is a row of A followed by its y. */
function solveLinear(rows) {
  for (const [i, pivot] of rows.entries()) {
    for (const row of rows) {
      const factor = row === pivot ? 0 : row[i] / pivot[i];
      if (factor) pivot.forEach((x, j) => (row[j] -= factor * x));
    }
  }
  return rows.map((row, i) => row.at(-1) / row[i]);
}

/** q(s, a) by looking one step ahead of the state values v. */
function lookAhead(mdp, v, gamma) {
  const worth = (o) => o.probability * (o.reward + gamma * v[o.next_state]);
  return mdp.transitions.map((actions) => actions.map((outcomes) => sum(outcomes.map(worth))));
}

/** v_π, from the Bellman equations. */
function evaluate(mdp, table, gamma) {
  const size = table.length;
  const rows = table.map((chances, s) => {
    const row = Array(size + 1).fill(0);
    row[s] = 1;
    if (mdp.terminal.includes(s)) return row;
    for (const [a, outcomes] of mdp.transitions[s].entries()) {
      for (const { probability, next_state, reward } of outcomes) {
        row[next_state] -= gamma * chances[a] * probability;
        row[size] += chances[a] * probability * reward;
      }
    }
    return row;
  });
  return solveLinear(rows);
}

/** The probabilities of the ε-greedy policy of q, as [state][action]. Near ties are ties. */
function epsilonGreedyTable(q, epsilon) {
  const rounded = q.map((row) => row.map((x) => Number(x.toPrecision(9))));
  return q.map((_, s) => probabilities({ epsilon, ties: "split" }, rounded, s));
}

/** Policy iteration, from the uniform policy. */
function bestValues(mdp, gamma, epsilon) {
  let v;
  let q = mdp.transitions.map((actions) => actions.map(() => 0));
  for (let round = 0; round < q.length; round++) {
    const table = epsilonGreedyTable(q, epsilon);
    v = evaluate(mdp, table, gamma);
    q = lookAhead(mdp, v, gamma);
    if (String(epsilonGreedyTable(q, epsilon)) === String(table)) break;
  }
  return { v, q };
}
