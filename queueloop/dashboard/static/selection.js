// Ticking rows, for the bulk actions.

import { counted } from "./api.js";

const rows = () => [...document.querySelectorAll("[data-picks]")];
const selectAllBox = () => document.querySelector("[data-picks-all]");
let lastTicked = null;

export function selection(form) {
  if (selectAllBox().checked) return JSON.parse(form.dataset.filter);
  return { ids: rows().filter((box) => box.checked).map((box) => box.dataset.picks) };
}

function tick(boxes, checked) {
  for (const box of boxes) box.checked = checked;
}

function showCount() {
  if (!selectAllBox()) return;
  const count = rows().filter((box) => box.checked).length;
  const page = document.querySelector("[data-picks-page]");
  page.checked = count > 0 && count === rows().length;
  page.indeterminate = count > 0 && !page.checked;
  document.getElementById("picked").textContent = selectAllBox().checked ? "Selected:" : `${counted(count, "item")} selected`;
}

export function startSelection() {
  document.addEventListener("click", ({ target: box, shiftKey }) => {
    if (!box.matches("[data-picks], [data-picks-page], [data-picks-all]")) return;
    if (box.dataset.picks) {
      const [from, to] = [rows().indexOf(lastTicked), rows().indexOf(box)].sort((a, b) => a - b);
      if (shiftKey && from >= 0) tick(rows().slice(from, to + 1), box.checked);
      lastTicked = box;
    } else if (box.checked || box !== selectAllBox()) {
      tick(rows(), box.checked);
    }
    if (!box.checked) selectAllBox().checked = false;
    showCount();
  });
  document.addEventListener("reset", (event) => {
    if (event.target.id !== "bulk") return;
    tick([...rows(), selectAllBox()], false);
    showCount();
  });
  document.addEventListener("refreshed", () => {
    if (selectAllBox()?.checked) tick(rows(), true);
    showCount();
  });
  showCount();
}
