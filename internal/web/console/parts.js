// The pieces that pages share.
import { h, patch } from './dom.js';
import { number } from './format.js';
import { change, link, refresh } from './route.js';

export const heading = (title, subtitle, ...actions) =>
  h('header.heading', h('div', h('h1', title), subtitle && h('p.quiet', subtitle)), h('div.actions', actions));

export const button = (label, onclick, style = 'plain') => h(`button.${style}`, { type: 'button', onclick }, label);

export const badge = (text, tone = 'plain') => h(`span.badge.${tone}`, text);

export const empty = (title, ...hint) => h('div.empty', h('strong', title), h('p.quiet', hint));

export const queueLink = (name) => h('a.name', { href: link('queue', { name }) }, name);

export const count = (n) => (n ? number(n) : h('span.faint', '0'));

export const facts = (pairs) =>
  h('dl.facts', pairs.filter(([, value]) => value || value === 0).map(([name, value]) => [h('dt', name), h('dd', value)]));

// A column is {title, cell, number, sort}. The first link of a row is the one that j and k visit.
export function table(columns, items, { sort = '', selected } = {}) {
  const title = (column) => (column.sort === undefined ? column.title
    : button(column.title, () => change({ sort: column.sort, offset: 0 }), 'sort'));
  const order = (column) => column.sort === sort && (sort ? 'descending' : 'ascending');
  return h('div.scroll', h('table',
    h('thead', h('tr', columns.map((column) => h('th', { class: column.number && 'number', 'aria-sort': order(column) }, title(column))))),
    h('tbody', items.map((item) => h('tr.row', { class: selected?.(item) && 'selected' },
      columns.map((column) => h('td', { class: column.number && 'number' }, [column.cell(item)])))))));
}

export function pager({ items, offset, total, size, more = offset + size < total }, param = 'offset') {
  const step = (label, to, possible) => h('button', { disabled: !possible, onclick: () => change({ [param]: to }) }, label);
  return (offset > 0 || more) && h('div.pager',
    h('span.quiet', `${number(offset + 1)}–${number(offset + items.length)}`, total && ` of ${number(total)}`),
    step('Previous', Math.max(offset - size, 0), offset > 0), step('Next', offset + size, more));
}

export const filter = (params, hint) => h('input.search', {
  type: 'search', value: params.filter, placeholder: `${hint}  ( / )`, 'aria-label': hint, spellcheck: 'false',
  oninput: (event) => change({ filter: event.target.value, offset: 0, topics: 0 }),
});

// Each character can match in only one way, since a partner may have written the text.
const mqscCommand = /\b((?:ALTER|DEFINE|DISPLAY|PING|REFRESH|RESET|RESOLVE|SET|START|STOP)(?: [A-Z]+\b(?:\((?:'[^']*'|[^)'])*\))?)+)/;

export const finding = (f) => h(`div.finding.${f.severity}`,
  h('strong', f.summary, f.id && badge(f.id)),
  f.explanation && h('p.quiet', f.explanation),
  h('p', f.action.split(mqscCommand).map((part, i) => (i % 2 ? h('code', part) : part))));

let toastTimer;

export function toast(text, tone = 'good') {
  const place = document.getElementById('toast');
  patch(place, h(`div.${tone}`, text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => patch(place), 6000);
}

// Runs an action that returns what to tell the user.
export const act = (action) => action().then(toast, (error) => toast(error.message, 'bad')).finally(refresh);

export const field = (label, control, hint) => h('label.field', h('span', label), control, hint && h('small.quiet', hint));

export const input = (name, attributes) => h('input', { name, spellcheck: 'false', autocomplete: 'off', ...attributes });

// Returns a form that passes its values to submit, one time at once, and shows any failure.
export function form(submit, ...content) {
  const onsubmit = async (event) => {
    event.preventDefault();
    const element = event.target, alert = element.querySelector('[role=alert]');
    if (element.busy) return;
    element.ariaBusy = element.busy = true;
    await submit(Object.fromEntries(new FormData(element))).then(() => patch(alert), (error) => patch(alert, error.message));
    element.ariaBusy = element.busy = false;
  };
  return h('form', { onsubmit }, content.slice(0, -1), h('p.error', { role: 'alert' }), content.at(-1));
}

// Opens a dialog. It closes when submit returns a message, and stays open otherwise.
export function ask({ title, content, label, style = 'primary', submit }) {
  const dialog = document.getElementById('dialog');
  const finish = async (values) => {
    const message = await submit(values).finally(refresh);
    if (!message) return;
    dialog.close();
    toast(message);
  };
  dialog.replaceChildren(form(finish, h('h2', { id: 'dialog-title' }, title), content,
    h('div.actions', button(submit ? 'Cancel' : 'Close', () => dialog.close()), submit && h(`button.${style}`, { id: 'confirm' }, label))));
  dialog.showModal();
  return dialog;
}
