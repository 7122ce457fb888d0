// The MQSC box.
import { get, post } from './api.js';
import { h } from './dom.js';
import { button, form, heading, toast } from './parts.js';
import { refresh } from './route.js';

const keptRuns = 20;
const examples = ['DISPLAY QLOCAL(*) WHERE(CURDEPTH GT 0)', 'DISPLAY CONN(*) APPLTAG', 'DISPLAY CHSTATUS(*)', 'DISPLAY QMGR ALL'];
const runs = []; // newest first, and never stored, since a script may hold a password
let recalled = -1;

const box = () => document.getElementById('script');

function fill(text) {
  box().value = text;
  box().focus();
}

async function run({ script }) {
  if (!script.trim()) return;
  const { report, ok, clipped } = await post('mqsc', { script }).catch((error) => ({ report: error.message }));
  // Without runmqsc's heading, or its tally of a single command.
  const text = report.replace(/^[^]*?\n\n\n/, '').replace(/^One MQSC command read[^]*/m, '').trimEnd();
  runs.unshift({ script, ok, text: text + (clipped ? '\n… "waybill mqsc" prints the rest.' : '') });
  runs.splice(keptRuns);
  recalled = -1;
  if (ok && box()) fill('');
  refresh();
}

async function complete(area) {
  const before = area.value.slice(0, area.selectionStart), line = before.split('\n').at(-1);
  const lines = await get('completions', { line });
  if (!lines.length || !area.value.startsWith(before)) return;
  let shared = lines[0];
  while (!lines.every((other) => other.startsWith(shared))) shared = shared.slice(0, -1);
  area.setRangeText(shared, before.length - line.length, before.length, 'end');
  if (lines.length > 1) toast(lines.slice(0, 30).map((other) => other.match(/\w*$/)[0]).join('  '), 'plain');
}

function onkeydown(event) {
  const area = event.target, step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
  if (event.key === 'Enter' && !event.shiftKey && !event.isComposing) area.form.requestSubmit();
  else if (event.key === ' ' && event.ctrlKey) complete(area);
  else if (step && area.value === (runs[recalled]?.script ?? '')) {
    recalled = Math.min(Math.max(recalled + step, -1), runs.length - 1);
    fill(runs[recalled]?.script ?? '');
  } else return;
  event.preventDefault();
}

export async function mqsc() {
  return [
    heading('MQSC', 'Enter runs · Shift+Enter adds a line · Ctrl+Space completes · ↑ recalls'),
    h('section.card.inset', form(run,
      h('textarea.search', { id: 'script', name: 'script', rows: 4, spellcheck: 'false', 'aria-label': 'MQSC commands', placeholder: 'DEFINE QLOCAL(ORDERS) MAXDEPTH(100000)', onkeydown }),
      h('div.actions', h('div.examples', examples.map((text) => button(text, () => fill(text), 'small'))), h('button.primary', 'Run')))),
    h('div', { 'aria-live': 'polite' }, runs.map(({ ok, text }) => h(`pre.card.report.${ok ? 'ok' : 'failed'}`, { tabindex: 0 }, text))),
  ];
}
