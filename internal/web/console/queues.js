// The overview, the list of queues, one queue, and dead letters.
import { chore, defineQueue, put } from './actions.js';
import { cached, get } from './api.js';
import { browser, loadMessages } from './browser.js';
import { chart, record, sparkline } from './chart.js';
import { h } from './dom.js';
import { compact, duration, number, plural, size } from './format.js';
import { badge, button, count, empty, filter, finding, heading, pager, queueLink, table } from './parts.js';
import { change, link } from './route.js';

const isLocal = (q) => q.type === 'QLOCAL';
const kinds = { QALIAS: 'alias', QREMOTE: 'remote', QMODEL: 'model' };
const kind = (q) => kinds[q.type] ?? (q.transmission && 'transmission');
const rate = (n) => (n ? compact(n) : h('span.faint', n ?? '–'));
const fill = (q) => h('meter', { value: q.depth, max: q.maxDepth || 1, high: 0.8 * q.maxDepth, optimum: 0, title: `${number(q.depth)} of ${number(q.maxDepth)}` });

function queueTable(items, sort) {
  const rows = items.map((q) => ({ ...q, samples: isLocal(q) && record(`queue ${q.name}`, q) }));
  const local = (title, cell, key) => ({ title, number: true, sort: sort === undefined ? undefined : key, cell: (q) => isLocal(q) && cell(q) });
  return table([
    { title: 'Queue', sort: sort && '', cell: (q) => [queueLink(q.name), kind(q) && badge(kind(q)), q.target && h('span.quiet', ` → ${q.target}`)] },
    local('Depth', (q) => [count(q.depth), fill(q)], 'depth'),
    local('Trend', (q) => sparkline(q.samples)),
    local('In/s', (q) => rate(q.samples.at(-1).in)),
    local('Out/s', (q) => rate(q.samples.at(-1).out)),
    local('Oldest', (q) => h('span', { class: q.age === null && 'faint' }, duration(q.age))),
    local('Uncommitted', (q) => count(q.uncommitted), 'uncommitted'),
    local('Readers', (q) => count(q.readers), 'readers'),
  ], rows, { sort });
}

const checkUp = cached();
const tile = (label, value, href) => h(href ? 'a.card.tile' : 'div.card.tile', { href }, h('span.label', label), h('strong', value));

export async function overview(_, summary) {
  const [report, deepest] = await Promise.all([checkUp(Math.floor(performance.now() / 5000), () => get('doctor')), get('queues', { sort: 'depth' })]);
  if (report.error) throw report.error;
  const samples = record('all', summary), waiting = deepest.items.filter((q) => q.depth).slice(0, 6);
  return [
    heading(summary.qmgr, `Up for ${duration(summary.uptime)} · Waybill ${summary.version}`),
    h('div.grid',
      tile('Queues', number(deepest.total), link('queues')), tile('Connections', number(summary.connections), link('connections')),
      tile('On disk', size(summary.diskUsed)), tile('Room left', size(summary.diskRoom))),
    h('div.grid', chart('Messages waiting', samples, ['depth'], number), chart('Messages a second', samples, ['in', 'out'], compact)),
    h('section.card', h('h2', 'Health'), report.findings.map(finding),
      report.total > report.findings.length && h('p.quiet.inset', h('code', 'waybill doctor'), ` lists all ${number(report.total)}.`),
      !report.total && h('div.finding.well', h('strong', 'Nothing is wrong.'), h('p.quiet', `All ${report.checks} checks passed.`))),
    waiting.length > 0 && h('section.card', h('h2', 'Deepest queues'), queueTable(waiting)),
  ];
}

export async function queues(params) {
  const page = await get('queues', params);
  const system = h('input', { type: 'checkbox', checked: Boolean(params.system), onchange: (event) => change({ system: event.target.checked && 1, offset: 0 }) });
  return [
    heading('Queues', plural(page.total, 'queue'), h('label.check', system, 'System queues'), filter(params, 'Find a queue'), button('New queue', defineQueue, 'primary')),
    h('section.card', page.total ? queueTable(page.items, params.sort ?? '') : empty('No queue matches.'), pager(page)),
  ];
}

const choreButtons = (name, params) => [
  button('Move', () => chore('move', name, params.selector)), button('Purge', () => chore('purge', name, params.selector)),
];

export async function queue(params, summary) {
  const q = await get('queue', { name: params.name });
  const samples = isLocal(q) && record(`queue ${q.name}`, q);
  const holdsDeadLetters = summary.deadLetters.some(({ name }) => name === q.name);
  const about = isLocal(q)
    ? [h('a', { href: link('connections', { filter: q.name }) }, `${plural(q.readers, 'reader')}, ${plural(q.writers, 'writer')}`),
      ` · ${number(q.uncommitted)} uncommitted · holds up to ${number(q.maxDepth)}`]
    : q.target ? `Leads to ${q.target}` : 'A pattern for the queues that programs create';
  return [
    heading([q.name, kind(q) && badge(kind(q))], [about, q.description && ` · ${q.description}`],
      holdsDeadLetters && button('Replay', () => chore('replay', q.name, params.selector)), isLocal(q) && choreButtons(q.name, params),
      q.type !== 'QMODEL' && button('Put a message', () => put({ queue: q.name }), 'primary')),
    isLocal(q) && [
      h('div.grid', chart('Depth', samples, ['depth'], number), chart('Messages a second', samples, ['in', 'out'], compact), chart('Oldest message', samples, ['age'], duration)),
      browser(await loadMessages(q, params), params, empty('This queue has no message to show.', 'Put one here, or run ', h('code', `waybill put ${q.name}`))),
    ],
    h('details.card', { open: !isLocal(q) }, h('summary', 'Definition'),
      h('div.attributes', q.attributes.map((a) => h('div', { title: a.doc }, h('span.quiet', a.name), h('span', a.value))))),
  ];
}

export async function deadLetters(params, summary) {
  const fullest = summary.deadLetters.toSorted((a, b) => b.depth - a.depth)[0];
  if (!fullest) return [heading('Dead letters'), h('section.card', empty('There is no dead-letter queue.', 'Name one with ', h('code', 'ALTER QMGR DEADQ(name)')))];
  if (!params.name) change({ name: fullest.name }); // so that the page stays with this queue as it empties
  const q = await get('queue', { name: params.name ?? fullest.name });
  return [
    heading('Dead letters', 'Messages that could not be delivered, and why',
      choreButtons(q.name, params), button('Replay', () => chore('replay', q.name, params.selector), 'primary')),
    h('div.tabs', summary.deadLetters.map(({ name, depth }) =>
      h('a', { href: link('dead-letters', { name }), 'aria-current': name === q.name && 'true' }, name, badge(number(depth))))),
    browser(await loadMessages(q, params), params, empty('No dead letters here.', 'A message that cannot be delivered shows up with its reason.')),
  ];
}
