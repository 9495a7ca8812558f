/** Milliseconds since 1970, which the browser's clock can be compared with. */
export const epoch = (time = performance.now()) => performance.timeOrigin + time;

export function percentile(values, share) {
  const sorted = values.toSorted((a, b) => a - b);
  const position = (sorted.length - 1) * share;
  const [below, above] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]];
  return below + (above - below) * (position % 1);
}

export const median = (values) => percentile(values, 0.5);

/** Takes turns between the samplers, so that a change in the machine's load falls on all alike. */
export async function medians(rounds, ...samplers) {
  const samples = samplers.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, sample] of samplers.entries()) samples[index].push(await sample(round));
  }
  return samples.map(median);
}

export const amount = (value, unit) =>
  `${value.toLocaleString("en-US", { maximumFractionDigits: value < 100 ? 1 : 0 })} ${unit}`.trim();

const verdict = (met) => (met ? "yes" : "NO");

/** A row that holds a figure to a multiple of its baseline, or with no `atMost` only shows the two. */
export function ratioRow(name, ours, { unit, baseline, of, atMost }) {
  const ratio = ours / baseline;
  const target = atMost === undefined ? ["", ""] : [`≤ ${atMost} ×`, verdict(ratio <= atMost)];
  return [name, amount(ours, unit), `${amount(baseline, unit)}, ${of}`, `${ratio.toFixed(2)} ×`, ...target];
}

/** A row that holds a figure to a fixed limit, or with no `atMost` only shows it. */
export function limitRow(name, ours, { unit = "", atMost, note = "" }) {
  const target =
    atMost === undefined
      ? ["", ""]
      : [`${atMost > 0 ? "≤ " : ""}${amount(atMost, unit)}`, verdict(ours <= atMost)];
  return [name, amount(ours, unit), note, "", ...target];
}

/** Prints Markdown that is also readable as it stands. */
export function printTable(header, rows) {
  const widths = header.map((_, column) => Math.max(...[header, ...rows].map((row) => row[column].length)));
  for (const row of [header, widths.map((width) => "-".repeat(width)), ...rows]) {
    console.log(`| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`);
  }
}
