// Keeps what the page has seen of each queue, and draws it.
import { h } from './dom.js';

const windowMillis = 120_000;
const histories = new Map();

// Notes a queue's counters, and returns its samples of the last two minutes with their rates.
export function record(key, { depth, age, arrived, removed }) {
  const at = performance.now();
  for (const [other, old] of histories) {
    if (old.at(-1).at < at - windowMillis) histories.delete(other);
  }
  const samples = histories.get(key) ?? [];
  const last = samples.at(-1);
  if (at - last?.at < 500) return samples; // too soon for a steady rate
  const rate = (now, before) => (last ? Math.max(now - before, 0) * 1000 / (at - last.at) : null);
  samples.push({ at, depth, age: age ?? 0, arrived, removed, in: rate(arrived, last?.arrived), out: rate(removed, last?.removed) });
  while (samples[0].at < at - windowMillis) samples.shift();
  histories.set(key, samples);
  return samples;
}

// The axis grows with the history, so that a chart is readable from its second sample.
const span = (samples) => Math.max(samples.at(-1).at - samples[0].at, 10_000);

function draw(samples, series, top) {
  const x = (sample) => 100 - 100 * (samples.at(-1).at - sample.at) / span(samples);
  return h('svg', { viewBox: '0 0 100 40', preserveAspectRatio: 'none', 'aria-hidden': 'true' }, series.map((name) => {
    const known = samples.filter((sample) => sample[name] !== null);
    if (!known.length) return null;
    const line = `M${known.map((sample) => `${x(sample).toFixed(2)},${(39 - 37 * sample[name] / top).toFixed(2)}`).join('L')}`;
    return [h(`path.area.${name}`, { d: `${line}V40H${x(known[0])}Z` }), h(`path.line.${name}`, { d: `${line}h0` })];
  }));
}

// Rounds up to 1, 2 or 5 times a power of ten.
function ceiling(samples, series) {
  const most = Math.max(1, ...samples.flatMap((sample) => series.map((name) => sample[name])));
  return [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(most))).find((n) => n >= most);
}

export const sparkline = (samples) => h('div.spark', samples.some((sample) => sample.depth) && draw(samples, ['depth'], ceiling(samples, ['depth'])));

export function chart(title, samples, series, format) {
  const top = ceiling(samples, series);
  const latest = (name) => (samples.at(-1)[name] === null ? '–' : format(samples.at(-1)[name]));
  return h('figure.card.chart',
    h('figcaption', h('span.label', title), h('span.figures', series.map((name) =>
      h('span', h('strong', latest(name)), series.length > 1 && h(`span.key.${name}`, name))))),
    h('div.plot', h('span.top', format(top)), draw(samples, series, top)),
    h('div.axis', h('span', `${Math.round(span(samples) / 1000)} s ago`), h('span', 'now')));
}
