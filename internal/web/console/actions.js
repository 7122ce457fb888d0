// The dialogs that change queues.
import { command, post, quote } from './api.js';
import { h, patch } from './dom.js';
import { plural } from './format.js';
import { ask, field, input } from './parts.js';
import { link } from './route.js';

// Goes up with each change made here, so that lists which do not refresh by themselves can tell.
export let changes = 0;

// Pass {queue} or {topic}.
export function put(target) {
  ask({
    title: target.queue ? `Put a message on ${target.queue}` : 'Publish a message',
    label: target.queue ? 'Put' : 'Publish',
    content: [
      !target.queue && field('Topic string', input('topic', { value: target.topic, required: true })),
      field('Text', h('textarea', { name: 'text', rows: 7, spellcheck: 'false' })),
      h('div.pair',
        field('Correlation id', input('correlationId')),
        field('Persistence', h('select', { name: 'persistence' },
          h('option', { value: ' ' }, 'As defined'), h('option', { value: 'persistent' }, 'Persistent'), h('option', { value: 'nonPersistent' }, 'Not persistent')))),
      field('Properties', input('properties', { placeholder: 'region;"EU", amount;250;integer' })),
    ],
    async submit({ topic, text, correlationId, persistence, properties }) {
      const headers = { 'ibm-mq-md-correlationId': correlationId, 'ibm-mq-md-persistence': persistence.trim(), 'ibm-mq-usr': properties };
      await post('put', { queue: target.queue, topic, text, headers });
      changes++;
      return target.queue ? 'Put 1 message.' : 'Published.';
    },
  });
}

const chores = {
  purge: { verb: 'Delete', past: 'Deleted', title: 'Delete messages from', style: 'danger' },
  move: { verb: 'Move', past: 'Moved', title: 'Move messages from', to: { required: true } },
  replay: { verb: 'Replay', past: 'Replayed', title: 'Replay dead letters from', to: { placeholder: 'Where each was going' } },
};

const leftBehind = (left) => Object.entries(left ?? {}).map(([why, n]) => ` Leaves ${n}: ${why}.`).join('');

// The first press counts, and the second acts on no more messages than were counted.
export function chore(action, queue, selector) {
  const { verb, past, title, style, to } = chores[action];
  const preview = h('p.preview', { role: 'status' });
  let counted = 0;
  const offer = (n, text) => {
    counted = n;
    patch(preview, text);
    const confirm = dialog.querySelector('#confirm');
    patch(confirm, n ? `${verb} ${plural(n, 'message')}` : 'Count first');
    confirm.className = (n && style) || 'primary';
  };
  const dialog = ask({
    title: `${title} ${queue}`,
    label: 'Count first',
    content: [
      to && field('To queue', input('to', to)),
      field('Selector', input('selector', { value: selector, placeholder: 'Every message' }), "A JMS selector, such as region = 'EU' AND amount > 100"),
      preview,
    ],
    async submit(values) {
      const limit = counted;
      const { done, left, failure } = await post('chore', { action, queue, ...values, limit, dryRun: !limit });
      if (limit) changes++;
      offer(0, '');
      if (failure) throw new Error(limit ? `${past} ${plural(done, 'message')}, then stopped: ${failure}` : failure);
      if (limit) return `${past} ${plural(done, 'message')}.${leftBehind(left)}`;
      const asked = JSON.stringify(values), shown = JSON.stringify(Object.fromEntries(new FormData(dialog.firstChild)));
      if (asked === shown) offer(done, `Found ${plural(done, 'message')}.${leftBehind(left)}`);
    },
  });
  dialog.firstChild.oninput = () => offer(0, '');
}

export function defineQueue() {
  ask({
    title: 'New local queue',
    label: 'Create',
    content: [field('Name', input('name', { required: true }), 'Case counts.'), field('Most messages', input('depth', { type: 'number', min: 0, value: 5000, required: true }))],
    async submit({ name, depth }) {
      const answer = await command(`DEFINE QLOCAL(${quote(name)}) MAXDEPTH(${depth})`);
      location.hash = link('queue', { name: name.trimEnd() });
      return answer;
    },
  });
}
