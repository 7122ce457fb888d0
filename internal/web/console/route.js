// The URL's fragment holds the page and its settings, so every view can be bookmarked.

export function here() {
  const [, page = 'overview', query] = location.hash.match(/^#\/([\w-]+)\??(.*)/) ?? [];
  return { page, params: Object.fromEntries(new URLSearchParams(query)) };
}

export function link(page, params = {}) {
  const query = String(new URLSearchParams(Object.entries(params).filter(([, value]) => value)));
  return `#/${page}${query && '?'}${query}`;
}

export const linkWith = (changes) => link(here().page, { ...here().params, ...changes });

export const refresh = () => dispatchEvent(new Event('refresh'));

// Changes settings without adding to the browser's history.
export function change(changes) {
  history.replaceState(null, '', linkWith(changes));
  refresh();
}
