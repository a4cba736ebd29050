// A table, from the text that is stored for it: a header `Name; Role`, and rows such as `Name: Ana Ruiz; Role: Chair`.

import { h } from "./dom.js";

// `draw` gives a stretch of the text. A cell is such a stretch, with the first and last of its columns.
export function table(header, rows, plain, draw) {
  const names = header ? parted(header, plain) : [];
  const labels = names.map(({ start, end }) => plain.slice(start, end).replace(/[: ]+$/, ""));
  let grid = rows.map((row) => (header ? labelled(row, labels, plain) : parted(row, plain)));
  // Without names, nothing tells a semicolon between cells from one within a cell, unless all rows agree.
  if (!header && grid.some((cells) => cells.length !== grid[0].length))
    grid = rows.map((row) => [{ ...row, first: 0, last: 0 }]);
  const corner = grid.some(([cell]) => cell.first < 0 && cell.last < 0); // a first column with no name
  const left = corner ? -1 : 0;

  function line(cells) {
    let column = left;
    const blanks = (until) => Array.from({ length: until - column }, () => h("td", {}));
    const parts = cells.map(({ start, end, first, last }) => {
      const before = blanks(Math.max(first, left));
      const span = last - Math.max(first, left) + 1;
      column = last + 1;
      return [before, h("td", { colspan: span > 1 && span }, draw(start, end))];
    });
    return h("tr", {}, parts, blanks(names.length));
  }

  const top = h("tr", {}, corner && h("td", {}),
    names.map(({ start, end }) => h("th", { scope: "col" }, draw(start, end))));
  return h("div", { class: "table", tabindex: 0 }, h("table", {}, header && h("thead", {}, top), h("tbody", {}, grid.map(line))));
}

function parted({ start, end }, plain) {
  return plain.slice(start, end).split("; ").map((text, column) => {
    const cell = { start, end: start + text.length, first: column, last: column };
    start = cell.end + "; ".length;
    return cell;
  });
}

// An empty cell is left out of its row, and one that spans columns has all their names: `May, June: closed`.
function labelled(row, labels, plain) {
  const text = `; ${plain.slice(row.start, row.end)}`;
  const offset = (at) => row.start + at - "; ".length;
  const cells = [{ start: row.start, end: row.end, first: -1, last: -1 }];
  for (let at = 0; at >= 0; at = text.indexOf("; ", at + 1)) {
    const found = columnsAt(text, at + "; ".length, labels, cells.at(-1).last + 1);
    if (!found) continue;
    cells.at(-1).end = offset(at);
    cells.push({ ...found, start: offset(found.start), end: row.end });
  }
  if (cells.length === 1) cells[0].last = labels.length - 1;
  return cells.filter(({ start, end }) => start < end);
}

function columnsAt(text, at, labels, from) {
  for (let first = from; first < labels.length; first++) {
    for (let last = first, next = at; last < labels.length && text.startsWith(labels[last], next); last++) {
      next += labels[last].length + ": ".length;
      if (text.startsWith(": ", next - 2)) return { start: next, first, last };
      if (!text.startsWith(", ", next - 2)) break;
    }
  }
  return null;
}
