// Talks to the queue manager.

export class Failure extends Error {
  constructor(status, text) {
    super(text[0].toUpperCase() + text.slice(1));
    this.status = status;
  }
}

async function call(path, options) {
  const headers = { 'ibm-mq-rest-csrf-token': '1', Authorization: `Session ${localStorage.session}` };
  const response = await fetch(`api/${path}`, { headers, credentials: 'omit', ...options }).catch(() => {
    throw new Failure(0, 'The queue manager does not answer');
  });
  const body = await response.json().catch(() => null);
  if (response.ok) return body;
  throw new Failure(response.status, body?.error[0].message.replace(/^MQWB\w+: /, '') ?? `HTTP status ${response.status}`);
}

export function get(path, query = {}) {
  return call(`${path}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value))}`);
}

export const post = (path, body = {}) => call(path, { method: 'POST', body: JSON.stringify(body) });

export async function logIn(credentials) {
  localStorage.session = (await post('login', credentials)).session;
}

export async function logOut() {
  await post('logout').finally(() => delete localStorage.session);
}

// Returns a function that loads again only when its key changes. A failure is a result too.
export function cached() {
  let lastKey, last;
  return (key, load) => {
    if (lastKey !== (lastKey = JSON.stringify(key))) last = load().catch((error) => ({ error }));
    return last;
  };
}

export const quote = (name) => `'${name.replaceAll("'", "''")}'`;

// Runs one MQSC command and returns its answer.
export async function command(script) {
  const { report, ok } = await post('mqsc', { script });
  const answer = report.match(/^AMQ\w+: (.*)/m)?.[1] ?? report;
  if (!ok) throw new Failure(200, answer);
  return answer;
}
