// The message browser: a list, and one message in several views.
import { changes } from './actions.js';
import { cached, get } from './api.js';
import { h } from './dom.js';
import { duration, hexDump, number, size } from './format.js';
import { badge, empty, facts, input, pager, table } from './parts.js';
import { change, linkWith } from './route.js';

const listCache = cached(), messageCache = cached();

// The first page follows the queue. A search or a later page may read far, so it does not.
export async function loadMessages(q, { selector, offset, token }) {
  const version = selector || offset ? 0 : [q.arrived, q.removed, q.depth, q.uncommitted, Math.floor(performance.now() / 10_000)];
  const name = q.name;
  return {
    list: await listCache([name, selector, offset, changes, version], () => get('messages', { name, selector, offset })),
    message: token && await messageCache([name, token, changes], () => get('message', { name, token })),
  };
}

export function browser({ list, message }, params, whenEmpty) {
  const search = (event) => {
    event.preventDefault();
    change({ selector: event.target.selector.value, offset: 0, token: '' });
  };
  return h('div.browser', { id: `browser-${params.name}` },
    h('section.card',
      h('form.toolbar', { onsubmit: search }, h('h2', 'Messages'),
        input('selector', { class: 'search', type: 'search', value: params.selector, placeholder: "Selector, such as region = 'EU'  ( / )", 'aria-label': 'Selector' })),
      list.error ? h('p.error.inset', list.error.message)
        : [list.items.length ? listing(list, params) : params.selector ? empty('No message matches.') : whenEmpty, pager(list)]),
    message && h('section.card', { id: 'message' }, message.error ? empty(message.error.message) : detail(message, params)));
}

const listing = (list, params) => table([
  {
    title: 'Body',
    cell: (m) => [
      h('a.preview-line', { href: linkWith({ token: m.token }) }, m.preview || `(${m.length ? m.bodyType : 'empty'})`),
      m.deadLetter && h('small.quiet', `${m.deadLetter.destination}: ${m.deadLetter.cause}`),
      m.backoutCount > 0 && badge(`backed out ${m.backoutCount}×`, 'warning'),
    ],
  },
  { title: 'Size', number: true, cell: (m) => size(m.length) },
  { title: 'Age', number: true, cell: (m) => duration(m.age) },
], list.items, { selected: (m) => m.token === params.token });

const views = { jms: ['JMS reader', jmsView], raw: ['Non-JMS reader', rawView], mqmd: ['MQMD', descriptorView], rfh2: ['RFH2', foldersView] };

function detail(message, params) {
  const chosen = Object.hasOwn(views, params.view) ? params.view : 'jms', letter = message.view.deadLetter;
  return [
    h('div.tabs', Object.entries(views).map(([view, [label]]) => h('a', { href: linkWith({ view }), 'aria-current': view === chosen && 'true' }, label)),
      h('a.close', { href: linkWith({ token: '' }), 'aria-label': 'Close the message' }, '×')),
    h('div.inset', letter && h('div.finding.warning', h('strong', `Meant for ${letter.destination}`), h('p.quiet', letter.cause)), views[chosen][1](message)),
  ];
}

const code = (text) => h('pre', { tabindex: 0 }, text);
const dump = (base64, length) => [h('pre.dump', { tabindex: 0 }, hexDump(base64)), atob(base64 ?? '').length < length && h('p.quiet', `The start of ${size(length)}.`)];
const interfaces = { text: 'TextMessage', bytes: 'BytesMessage', map: 'MapMessage', stream: 'StreamMessage', object: 'ObjectMessage' };

function jmsView({ view: v }) {
  return [
    h('h3', interfaces[v.bodyType] ?? 'Message', h('span.quiet', ` · ${size(v.length)}`)),
    v.text === undefined ? dump(v.base64, v.length) : code(v.text),
    v.properties.length > 0 && [h('h3', 'Properties'), facts(v.properties.map((p) => [[p.folder, p.name].filter(Boolean).join('.'), [p.value, badge(p.type)]]))],
    h('h3', 'Headers'),
    facts([
      ['JMSMessageID', v.messageId], ['JMSCorrelationID', v.correlationId], ['JMSTimestamp', v.putTime], ['JMSExpiration', v.expires],
      ['JMSDeliveryMode', v.persistent ? 'PERSISTENT' : 'NON_PERSISTENT'], ['JMSPriority', v.priority], ['JMSDestination', v.destination],
      ['JMSReplyTo', v.replyTo], ['JMSType', v.jmsType], ['JMSXGroupID', v.groupId], ['JMSXDeliveryCount', v.backoutCount + 1],
    ]),
  ];
}

function rawView({ view: v, raw }) {
  const verdict = v.nonJmsReaderSeesRfh2
    ? h('div.finding.warning', h('strong', 'An RFH2 comes before the body.'), h('p', 'To hand such readers the bare body, alter the queue to ', h('code', 'PROPCTL(NONE)'), '.'))
    : h('div.finding.well', h('strong', 'No RFH2 comes before the body.'));
  return [verdict, h('h3', `Format ${raw.format || 'none'}`, h('span.quiet', ` · ${number(raw.length)} bytes`)), dump(raw.base64, raw.length)];
}

function descriptorView({ view: v }) {
  const capital = (name) => name[0].toUpperCase() + name.slice(1);
  return facts([
    ...Object.entries(v.descriptor).map(([name, value]) => [name === 'ccsid' ? 'CodedCharSetId' : capital(name), value]),
    ['Priority', v.priority], ['Persistence', Number(v.persistent)], ['BackoutCount', v.backoutCount],
    ['PutDate, PutTime', v.putTime], ['Expires', v.expires ?? 'never'], ['ReplyTo', v.replyTo], ['GroupId', v.groupId],
  ]);
}

function foldersView({ view: v }) {
  return v.folders ? v.folders.map((folder) => code(folder.replace(/(<\/[^>]+>|^<[^>]+>)(?=<)/g, '$1\n'))) : empty('This message has no RFH2.', 'It has no JMS headers and no properties.');
}
