// Builds and updates the page. Strings only ever become text nodes or attribute
// values, so nothing that a client sent can become markup.

const svgTags = new Set(['svg', 'path', 'line']);
const handlers = ['onclick', 'oninput', 'onchange', 'onsubmit', 'onkeydown'];

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

// h('td.number', {title: 'Depth'}, 5) makes an element. The attributes may be left out.
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = svgTags.has(tag) ? document.createElementNS('http://www.w3.org/2000/svg', tag) : document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (handlers.includes(name)) element[name] = value;
    else if (value || value === 0) element.setAttribute(name, value === true ? '' : value);
  }
  element.classList.add(...classes);
  element.append(...present(children));
  return element;
}

// Changes only what differs, so a refresh keeps focus, selection, scrolling and what was typed.
export function patch(parent, ...children) {
  const wanted = present(children).map((child) => (child instanceof Node ? child : new Text(child)));
  wanted.forEach((node, i) => {
    const old = parent.childNodes[i];
    if (!old) parent.append(node);
    else if (old.nodeName !== node.nodeName || old.id !== node.id) old.replaceWith(node);
    else if (old instanceof Element) update(old, node);
    else if (old.data !== node.data) old.data = node.data;
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function update(old, fresh) {
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== 'open') old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  for (const name of handlers) old[name] = fresh[name];
  patch(old, [...fresh.childNodes]);
}
