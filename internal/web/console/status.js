// Topics, connections, channels and replicas.
import { put } from './actions.js';
import { command, get, post, quote } from './api.js';
import { h } from './dom.js';
import { duration, number, plural } from './format.js';
import { act, ask, badge, button, count, empty, facts, filter, finding, heading, pager, queueLink, table } from './parts.js';

export async function topics(params) {
  const [known, subscriptions] = await Promise.all([get('topics', { filter: params.filter, offset: params.topics }), get('subscriptions', params)]);
  return [
    heading('Topics', plural(subscriptions.total, 'subscription'), filter(params, 'Find a topic'), button('Publish', () => put({ topic: '' }), 'primary')),
    h('section.card', h('h2', 'Subscriptions'), subscriptions.total ? table([
      { title: 'Name', cell: (s) => [h('span.name', s.name), s.durable && badge('durable')] },
      { title: 'Topic', cell: (s) => [h('span.name', s.topic), s.selector && h('small.quiet', s.selector)] },
      { title: 'Queue', cell: (s) => s.queue && queueLink(s.queue) },
      { title: 'Backlog', number: true, cell: (s) => count(s.depth) },
      { title: 'Subscribers', number: true, cell: (s) => count(s.subscribers) },
    ], subscriptions.items) : empty('No subscriptions.', 'A publication with no subscriber goes nowhere.'), pager(subscriptions)),
    h('section.card', h('h2', 'Topic strings'), known.total ? table([
      { title: 'Topic', cell: (t) => [h('span.name', t.topic), t.retained && badge('retained')] },
      { title: 'Object', cell: (t) => h('span.name', t.object) },
      { title: 'Subscriptions', number: true, cell: (t) => count(t.subscriptions) },
      { title: '', number: true, cell: (t) => button('Publish', () => put({ topic: t.topic }), 'small') },
    ], known.items) : empty('No topic strings are in use.'), pager(known, 'topics')),
  ];
}

const protocols = { mq: 'MQ', openwire: 'OpenWire', http: 'REST', partner: 'Channel', local: 'Local tool' };

const work = (unit) => h('div',
  unit.queues.map((q) => h('div', [q.puts && plural(q.puts, 'put'), q.gets && plural(q.gets, 'get')].filter(Boolean).join(', '), ' on ', queueLink(q.name))),
  h('small.quiet', unit.prepared ? 'prepared' : 'open', unit.age !== null && ` for ${duration(unit.age)}`, unit.xid && ' · XA'));

const handle = (open) => h('div', h('span.quiet', `${open.use} `), open.queue === open.name ? queueLink(open.name) : h('span.name', open.name), open.held > 0 && badge(`${number(open.held)} held`));

const disconnect = (c) => ask({
  title: `Disconnect ${c.application || 'this client'}`,
  content: h('p', `${c.user} at ${c.address || 'the local socket'}. Its uncommitted work is backed out, and the messages that it holds go back to their queues.`),
  label: 'Disconnect',
  style: 'danger',
  submit: () => post('disconnect', { id: c.id }).then(() => 'Disconnected.'),
});

export async function connections(params) {
  const page = await get('connections', params), shownHandles = 4;
  return [
    heading('Connections', plural(page.total, 'connection'), filter(params, 'Program, user or queue')),
    h('section.card', page.total ? table([
      { title: 'Program', cell: (c) => [h('strong', c.application || 'Unnamed'), badge(protocols[c.protocol]), c.tls && badge('TLS', 'good'), h('small.quiet', c.clientId || c.channel)] },
      { title: 'Who', cell: (c) => [c.user, h('small.quiet', c.address && `${c.address} · `, `for ${duration(c.age)}`)] },
      { title: 'Has open', cell: (c) => [c.handles.slice(0, shownHandles).map(handle), c.handleCount > shownHandles && h('small.quiet', `and ${c.handleCount - shownHandles} more`)] },
      { title: 'Uncommitted work', cell: (c) => (c.units.length ? c.units.map(work) : h('span.faint', 'none')) },
      { title: '', number: true, cell: (c) => button('Disconnect', () => disconnect(c), 'small') },
    ], page.items) : empty('No client is connected.', params.filter && 'None that matches, at least.'), pager(page)),
    page.inDoubt.length > 0 && h('section.card', h('h2', 'XA branches in doubt'),
      table([{ title: 'Branch', cell: (unit) => h('span.name', unit.xid) }, { title: 'Work', cell: work }], page.inDoubt)),
  ];
}

const tones = { RUNNING: 'good', RETRYING: 'bad', PAUSED: 'warning', STOPPED: 'warning' };
const run = (verb, c) => command(`${verb} CHANNEL(${quote(c.name)})`);

function controls(c) {
  const stop = () => ask({
    title: `Stop channel ${c.name}`, label: 'Stop', style: 'danger', submit: () => run('STOP', c),
    content: h('p', c.ends ? 'Messages wait on the transmission queue until it is started again.' : 'No client can use it until it is started again.'),
  });
  return [
    c.type === 'SDR' && button('Ping', () => act(() => run('PING', c)), 'small'),
    (c.stopped || c.type === 'SDR') && button('Start', () => act(() => run('START', c)), 'small'),
    !c.stopped && button('Stop', stop, 'small'),
  ];
}

// The sender is always on the left, whichever end this is.
function ends(c, end, qmgr) {
  const apart = c.findings.some((f) => f.id?.startsWith('AMQ9526'));
  const side = (role, name, sequence, note) => h('div.end', h('span.label', `${role} · ${name}`), h('strong', sequence === undefined ? '?' : number(sequence)), h('small.quiet', note));
  const own = (role) => side(role, `${qmgr} (here)`, end.sequence, 'last message committed');
  const partner = (role) => side(role, end.partner || 'partner', end.partnerSequence, end.partnerSequence === undefined ? 'told when the ends next talk' : 'as it last told us');
  const notes = [end.address, end.inDoubt && `${number(end.inDoubt)} in doubt`, end.messages && `${number(end.messages)} moved`];
  return h('div.ends', { class: apart && 'apart' },
    c.type === 'SDR' ? own('Sender') : partner('Sender'),
    h(`div.wire.${tones[end.state] ?? 'plain'}`, badge(end.state, tones[end.state]), h('hr'), h('small.quiet', notes.filter(Boolean).join(' · '))),
    c.type === 'SDR' ? partner('Receiver') : own('Receiver'));
}

export async function channels(params, summary) {
  const page = await get('channels', params), between = page.items.filter((c) => c.ends), forClients = page.items.filter((c) => !c.ends);
  return [
    heading('Channels', plural(page.total, 'channel'), filter(params, 'Find a channel')),
    between.map((c) => h('section.card.row', { id: `channel-${c.name}` },
      h('div.toolbar', h('h2.name', c.name), c.queue && h('span.quiet', `${number(c.waiting)} waiting on `, queueLink(c.queue)), h('div.actions', controls(c))),
      c.ends.map((end) => ends(c, end, summary.qmgr)), c.findings.map(finding))),
    !between.length && !params.filter && !page.offset && h('section.card', empty('No channel leads to another queue manager.', 'Define a SDR here and a RCVR of the same name there.')),
    forClients.length > 0 && h('section.card', h('h2', 'For clients'), table([
      { title: 'Channel', cell: (c) => [h('span.name', c.name), c.stopped && badge('STOPPED', 'warning')] },
      { title: 'Connections', number: true, cell: (c) => count(c.clients) },
      { title: '', number: true, cell: controls },
    ], forClients)),
    pager(page),
  ];
}

export async function replicas() {
  const group = await get('replicas');
  const tone = (m) => (m.inStep ? 'good' : m.problem ? 'bad' : 'warning');
  return [
    heading('Replicas', group.verdict),
    group.members.length ? h('div.grid', group.members.map((m) => h('section.card',
      h('div.toolbar', h('h2', m.name, m.name === group.node && h('span.quiet', ' (here)')), badge(m.role, tone(m))),
      h('div.inset', facts([['Address', m.address], ...(m.problem ? [['Problem', m.problem]] : [['Term', number(m.term)], ['Log ends at', number(m.entry)], ['Behind by', number(m.lag)]])])))))
      : h('section.card', empty('This queue manager runs on one node.', 'To outlive a machine, run three with ', h('code', 'waybill serve --node NAME --peers …'))),
  ];
}
