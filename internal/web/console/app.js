// The frame: logging in, navigation, keys, and keeping the page fresh.
import { get, logIn, logOut } from './api.js';
import { record } from './chart.js';
import { h, patch } from './dom.js';
import { compact } from './format.js';
import { mqsc } from './mqsc.js';
import { ask, badge, button, empty, facts, field, form, input } from './parts.js';
import { deadLetters, overview, queue, queues } from './queues.js';
import { here, link } from './route.js';
import { channels, connections, replicas, topics } from './status.js';

const refreshMillis = 2000;
const app = document.getElementById('app');

// A page's show takes the URL's settings and the summary, and returns its content.
const pages = new Map(Object.entries({
  overview: { title: 'Overview', key: 'o', show: overview },
  queues: { title: 'Queues', key: 'q', show: queues },
  queue: { under: 'queues', show: queue },
  'dead-letters': { title: 'Dead letters', key: 'd', show: deadLetters, alarm: (s) => s.deadLetters.reduce((sum, q) => sum + q.depth, 0) },
  topics: { title: 'Topics', key: 't', show: topics },
  connections: { title: 'Connections', key: 'c', show: connections },
  channels: { title: 'Channels', key: 'h', show: channels, alarm: (s) => s.stuckChannels },
  replicas: { title: 'Replicas', key: 'r', show: replicas },
  mqsc: { title: 'MQSC', key: 'm', show: mqsc },
}));
const listed = [...pages].filter(([, page]) => page.title);

const brand = () => h('div.brand', h('img', { src: 'icon.svg', alt: '' }), 'Waybill');

function navigation(summary, current) {
  return h('nav', { 'aria-label': 'Pages' }, brand(), h('div.qmgr.name', summary.qmgr),
    listed.map(([name, page]) => h('a', { href: link(name), 'aria-current': name === current && 'page', title: `g, then ${page.key}` },
      page.title, page.alarm?.(summary) > 0 && badge(compact(page.alarm(summary)), 'bad'))),
    h('div.foot', button('Light or dark', switchTheme, 'link'), button('Keys', showKeys, 'link'),
      button(`Log out ${summary.user}`, () => logOut().finally(() => location.reload()), 'link')));
}

function showLogin(notice) {
  const submit = (credentials) => logIn(credentials).then(draw);
  patch(app, h('main.login', { id: 'login' }, h('div.card', brand(), notice && h('p.error', notice), form(submit,
    field('User', input('username', { autocomplete: 'username' })),
    field('Password', input('password', { type: 'password', autocomplete: 'current-password', required: true })),
    h('button.primary', 'Log in')),
  h('p.quiet', 'No password? Run ', h('code', 'waybill console'), ' beside the queue manager for a link.'))));
  app.querySelector('input').focus();
}

let turn = 0, timer;

async function draw() {
  clearTimeout(timer);
  const mine = ++turn, { page: name, params } = here(), page = pages.get(name) ?? pages.get('overview');
  let summary, content, failure;
  try {
    summary = await get('summary');
    record('all', summary);
    content = await page.show(params, summary);
  } catch (error) {
    failure = error;
  }
  if (mine !== turn) return;
  if (failure?.status === 401 || failure?.status === 403) return showLogin();
  timer = setTimeout(() => document.hidden || draw(), refreshMillis);
  if (!summary) return showOutage(failure);

  const previous = app.querySelector('main');
  document.title = `${page.title ?? params.name} · ${summary.qmgr}`;
  patch(app, navigation(summary, page.under ?? name), h('main', { id: `page-${name}`, tabindex: -1 }, content ?? h('section.card', empty(failure.message))));
  if (app.querySelector('main') !== previous) {
    (app.querySelector('#script') ?? app.querySelector('main')).focus({ preventScroll: true });
    scrollTo(0, 0);
  }
}

// What was on the page stays, dimmed, with what was typed into it.
function showOutage(failure) {
  app.querySelector('.outage')?.remove();
  app.append(h('div.outage', { role: 'alert' }, `${failure.message.replace(/\.$/, '')}. Trying again…`));
}

function switchTheme() {
  const dark = (localStorage.theme ?? (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light')) === 'dark';
  document.documentElement.dataset.theme = localStorage.theme = dark ? 'light' : 'dark';
}

function showKeys() {
  const keys = [...listed.map(([, page]) => [`g ${page.key}`, page.title]), ['/', 'Search'], ['j k', 'Next and previous row'], ['Esc', 'Leave a field or a dialog']];
  ask({ title: 'Keys', content: facts(keys.map(([combination, meaning]) => [combination.split(' ').map((key) => h('kbd', key)), meaning])) });
}

function stepRow(step) {
  const targets = [...app.querySelectorAll('.row')].map((row) => row.querySelector('a, button')).filter(Boolean);
  const at = targets.findIndex((target) => target.closest('.row').contains(document.activeElement));
  targets[Math.max(at + step, 0)]?.focus();
}

const shortcuts = { '/': () => app.querySelector('.search')?.focus(), '?': showKeys, j: () => stepRow(1), k: () => stepRow(-1) };
let lastKey;

addEventListener('keydown', (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector('dialog[open]')) return;
  if (event.target.matches('input:not([type=checkbox]), textarea, select')) {
    if (event.key !== 'Escape') return;
    app.querySelector('main').focus({ preventScroll: true });
    return event.preventDefault();
  }
  const [destination] = (lastKey === 'g' && listed.find(([, page]) => page.key === event.key)) || [];
  lastKey = event.key;
  if (destination) location.hash = link(destination);
  else if (shortcuts[event.key]) shortcuts[event.key]();
  else return;
  event.preventDefault();
});

async function arrive() {
  const secret = location.hash.match(/^#link=(.*)/)?.[1];
  if (!secret) return localStorage.session ? draw() : showLogin();
  history.replaceState(null, '', link('overview'));
  await logIn({ link: secret }).then(draw, (error) => get('summary').then(draw, () => showLogin(error.message)));
}

if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
addEventListener('hashchange', arrive);
addEventListener('refresh', draw);
document.addEventListener('visibilitychange', () => document.hidden || app.querySelector('#login') || draw());
arrive();
