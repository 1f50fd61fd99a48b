// Filters and paging change the address and the page, without a reload that would lose the focus.

import { refresh } from "./live.js";

const TYPING_MS = 300;
let shown = location.search;
let typingTimer;

async function navigate(address, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  shown = location.search;
  // A selection belongs to the filter under which it was made.
  document.getElementById("bulk")?.reset();
  await refresh({ force: true });
}

function applyFilter() {
  clearTimeout(typingTimer);
  const form = document.getElementById("filter");
  const address = new URL(form.action);
  const { search, order } = form.elements;
  if (search.value.trim()) address.searchParams.set("search", search.value.trim());
  if (order.value !== "oldest") address.searchParams.set("order", order.value);
  navigate(address, { replace: true });
}

function continueSearch() {
  const link = document.querySelector("[data-continues]");
  if (link) navigate(link.href, { replace: true });
}

export function startFilter() {
  document.addEventListener("click", async (event) => {
    const link = event.target.closest("a[data-soft]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const { soft } = link.dataset;
    await navigate(link.href);
    if (soft) document.getElementById(soft).scrollIntoView();
  });
  document.addEventListener("input", (event) => {
    if (event.target.form?.id !== "filter") return;
    clearTimeout(typingTimer);
    typingTimer = setTimeout(applyFilter, TYPING_MS);
  });
  document.addEventListener("submit", (event) => {
    if (event.target.id !== "filter") return;
    event.preventDefault();
    applyFilter();
  });
  addEventListener("popstate", () => location.search !== shown && location.reload());
  document.addEventListener("refreshed", continueSearch);
  continueSearch();
}
