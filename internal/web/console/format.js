// Writes numbers and bytes for people.

export const number = (n) => n.toLocaleString('en');

export const plural = (n, noun) => `${number(n)} ${noun}${n === 1 ? '' : 's'}`;

export const compact = (n) => n.toLocaleString('en', { notation: 'compact', maximumFractionDigits: 1 });

export function duration(seconds) {
  if (seconds == null) return '–';
  const [size, unit] = [[86400, 'd'], [3600, 'h'], [60, 'min']].find(([size]) => seconds >= 2 * size) ?? [1, 's'];
  return `${Math.floor(seconds / size)} ${unit}`;
}

export function size(bytes) {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return `${+(bytes / 1000 ** power).toFixed(1)} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`;
}

export function hexDump(base64) {
  const hex = (n, width) => n.toString(16).padStart(width, '0');
  return (atob(base64 ?? '').match(/[^]{1,16}/g) ?? []).map((row, i) => {
    const pairs = [...row].map((c) => hex(c.charCodeAt(0), 2)).join('').replace(/..../g, '$& ');
    return `${hex(i * 16, 4)}  ${pairs.padEnd(40)} ${row.replace(/[^ -~]/g, '·')}`;
  }).join('\n');
}
