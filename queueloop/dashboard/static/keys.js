// Keyboard shortcuts. An element with data-key is clicked, or focused if it takes text. "g o" is g and then o.

import { currentQuestion } from "./questions.js";

const CHORD_MS = 1500;
let chordAt = -Infinity;

function takesText(element) {
  return element.matches("textarea, select, input:not([type=checkbox], [type=file])");
}

function moveAmongRows(by) {
  const links = [...document.querySelectorAll("[data-row] [data-row-link]")];
  const at = links.findIndex((link) => link.closest("[data-row]").contains(document.activeElement));
  links[at < 0 ? 0 : at + by]?.focus();
}

function press(key) {
  if (key === "j" || key === "k") return moveAmongRows(key === "j" ? 1 : -1);
  if (key === "x") return document.activeElement.closest("[data-row]")?.querySelector("[type=checkbox]")?.click();
  const isInReach = (element) => [null, currentQuestion()].includes(element.closest("[data-question]"));
  const target = [...document.querySelectorAll("[data-key]")].find((element) => element.dataset.key === key && isInReach(element));
  if (!target) return false;
  if (!takesText(target)) return target.click();
  target.focus();
  target.select?.();
}

export function startKeys() {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    if (event.key === "Escape") {
      const menu = document.querySelector("details.menu[open]");
      menu?.removeAttribute("open");
      return menu ? menu.querySelector("summary").focus() : takesText(event.target) && event.target.blur();
    }
    // A key that is held down must not answer one question after another.
    if (takesText(event.target) || (event.repeat && !"jk".includes(event.key))) return;
    const key = event.timeStamp - chordAt < CHORD_MS ? `g ${event.key}` : event.key;
    chordAt = key === "g" ? event.timeStamp : -Infinity;
    if (press(key) !== false) event.preventDefault();
  });
  document.addEventListener("click", (event) => {
    const opener = event.target.closest("[data-opens]");
    if (opener) document.getElementById(opener.dataset.opens).showModal();
    for (const menu of document.querySelectorAll("details.menu[open]")) {
      if (!menu.contains(event.target) || event.target.closest("a")) menu.open = false;
    }
  });
}
