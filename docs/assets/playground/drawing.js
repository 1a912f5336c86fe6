// The playground's pictures, as SVG: a world with its values, and the learning curves.

const CELL = 40;
const HEADINGS = { "↑": 0, "→": 90, "↓": 180, "←": 270 };

/** A number in a few characters. */
function brief(x, digits = 2) {
  if (!Number.isFinite(x)) return "∞";
  const size = Math.abs(x);
  const long = size >= 1e4 || (size > 0 && size < 1e-3);
  const rounded = size >= 100 ? Math.round(x) : Number(x.toPrecision(digits));
  const text = long ? x.toExponential(digits - 2).replace("+", "") : String(rounded);
  return text.replaceAll("-", "−");
}

/** The grid of a run: each state's value and greedy actions, and the window behind the agent. */
function drawWorld(run) {
  const { world, values, now, settings } = run;
  const { columns, mdp } = world;
  const rows = mdp.start.length / columns;
  const height = rows > 1 ? CELL : 9 * CELL; // One row has room for bars.
  const centre = (s) => [((s % columns) + 0.5) * CELL, (Math.floor(s / columns) + 0.5) * height];
  const q = settings.algorithm.stateValues ? lookAhead(mdp, values, settings.gamma) : values;
  const best = (row) => Math.max(...[row].flat());
  const scale = Math.max(...world.states.map((s) => Math.abs(best(run.truth[s])))) || 1;

  function contents(s) {
    const value = best(values[s]);
    const share = Math.min(1, Math.abs(value) / scale) || 0;
    const sign = Math.abs(value) > 2 * scale ? "wild" : value < 0 ? "low" : "high";
    const greedy = world.actions.filter((_, a) => q[s][a] === best(q[s]));
    const arrow = (action) => `<path d="M-4 -13 0 -19 4 -13z" transform="rotate(${HEADINGS[action]})"/>`;
    const arrows = greedy.length < world.actions.length ? greedy.map(arrow).join("") : "";
    const title = `<title>State ${s}: ${[values[s]].flat().map((x) => brief(x, 4)).join(", ")}</title>`;
    if (rows > 1) {
      const opacity = value ? 0.12 + 0.55 * share : 0;
      const text = value ? `<text>${brief(value)}</text>` : "";
      return `${title}${box(sign, -CELL / 2, CELL, opacity)}${text}${arrows}`;
    }
    const reach = height / 2 - CELL;
    const bar = box(sign, value > 0 ? -share * reach : 0, share * reach, 0.7);
    const goal = `<path class="truth" d="M-14 ${(-best(run.truth[s]) / scale) * reach}h28"/>`;
    return `${title}${bar}${goal}<g transform="translate(0 ${reach + 22}) scale(1 2.2)">${arrows}</g>`;
  }

  const box = (kind, y, size, opacity = 1) =>
    `<rect class="${kind}" x="${-CELL / 2}" y="${y}" width="${CELL}" height="${size}" fill-opacity="${opacity}"/>`;
  const cells = mdp.start.map((start, s) => {
    const open = world.states.includes(s);
    const updated = now.update?.S === s ? " updated" : "";
    const kind = open ? `cell${start ? " start" : ""}${updated}` : "closed";
    const inside = open ? contents(s) : `<text class="mark">${world.marks[s] ?? ""}</text>`;
    const frame = box(kind, -height / 2, height);
    const data = `data-state="${s}" data-values="${values[s]}"`;
    return `<g ${data} transform="translate(${centre(s)})">${frame}${inside}</g>`;
  });
  const [x, y] = centre(now.window.at(-1));
  const trail = `<polyline class="window" points="${now.window.map(centre).join(" ")}"/>`;
  const agent = `<circle class="agent" cx="${x}" cy="${y}" r="${CELL * 0.4}"/>`;
  const frame = `-2 -2 ${columns * CELL + 4} ${rows * height + 4}`;
  const kind = rows > 1 ? "" : "row";
  return `<svg class="${kind}" viewBox="${frame}" aria-hidden="true">${cells.join("")}${trail}${agent}</svg>`;
}

/** Round numbers from `low` to `high`, both included in their span. */
function ticksBetween(low, high, wholeOnly) {
  const rough = (high - low || 1) / 4;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const even = [1, 2, 5, 10].map((k) => k * unit).find((size) => size >= rough);
  const step = wholeOnly ? Math.ceil(even) : even;
  const first = Math.floor(low / step);
  const count = Math.max(1, Math.ceil(high / step) - first);
  return Array.from({ length: count + 1 }, (_, i) => (first + i) * step);
}

/** Curves over the episodes, with a line at the one that the grids show. */
function drawCurves(curves, episodes, shown, width) {
  const [height, left, bottom, margin] = [200, 52, 36, 12];
  const finite = curves.flat().filter(Number.isFinite);
  const [least, most] = finite.length ? [Math.min(...finite), Math.max(...finite)] : [0, 1];
  const logarithmic = least > 0 && most > 100 * least;
  const scaled = logarithmic ? Math.log10 : Number;
  const span = logarithmic ? [least, most].map(scaled) : [Math.min(least, 0), Math.max(most, 0)];
  const ticks = ticksBetween(...span, logarithmic);
  const x = (episode) => left + ((width - left - margin) * episode) / episodes;
  const y = (value) =>
    margin + ((height - bottom - margin) * (ticks.at(-1) - value)) / (ticks.at(-1) - ticks[0]);

  const level = (tick) =>
    `<path class="rule" d="M${left} ${y(tick)}H${x(episodes)}"/>
     <text class="level" x="${left - 6}" y="${y(tick)}">${brief(logarithmic ? 10 ** tick : tick)}</text>`;
  const numbers = ticksBetween(0, episodes, true).filter((episode) => episode <= episodes);
  const label = (text, at, below) => `<text x="${at}" y="${height - bottom + below}">${text}</text>`;
  const line = (curve, side) => {
    const points = curve.filter(Number.isFinite).map((value, i) => [x(i + 1), y(scaled(value))]);
    return `<polyline class="side-${side}" points="${points.join(" ")}"/>`;
  };
  return `<svg viewBox="0 0 ${width} ${height}" aria-hidden="true">
    ${ticks.map(level).join("")}${numbers.map((e) => label(e, x(e), 12)).join("")}
    ${label("episodes", x(episodes / 2), 28)}
    <path class="shown" d="M${x(shown)} ${margin}V${height - bottom}"/>${curves.map(line).join("")}
  </svg>`;
}
