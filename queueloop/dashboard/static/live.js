// Live updates: polls for the page, and shows a banner when that fails.

import { morph } from "./morph.js";
import { localiseTimes } from "./times.js";

const POLL_MS = 2000;
const TIMEOUT_MS = 10000;

const banner = document.getElementById("connection");
const toggle = document.getElementById("live");
const status = Number(document.body.dataset.status);
let freshAt = new Date();
let latestRequest = 0;
let forced = false; // stays set if a later refresh overtakes the forced one

function showBanner(error) {
  const since = freshAt.toLocaleTimeString(undefined, { hourCycle: "h23" });
  const text = error && status === 200 ? `${error} This page shows the state at ${since}, and keeps trying.` : "";
  if (banner.textContent !== text) banner.textContent = text;
  document.body.toggleAttribute("data-away", Boolean(text));
}

function errorIn(response, page) {
  if (response.status === 401) return "You are signed out. Open the dashboard's link again.";
  const problem = page.getElementById("problem"); // a proxy's error page has none
  if (!problem) return `The dashboard answered with ${response.status}.`;
  return response.status === 503 ? "Redis is away." : problem.textContent;
}

export async function refresh({ force = false } = {}) {
  const requestNumber = ++latestRequest;
  forced ||= force;
  let response, page;
  try {
    response = await fetch(location.href, { cache: "no-store", signal: AbortSignal.timeout(TIMEOUT_MS) });
    page = new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    return showBanner("The dashboard does not answer.");
  }
  if (requestNumber !== latestRequest) return;
  if (!response.ok || !page.getElementById("main")) return showBanner(errorIn(response, page));
  if (status !== 200) return location.reload();
  if (response.redirected) history.replaceState(null, "", response.url);
  showBanner("");
  freshAt = new Date();
  localiseTimes(page);
  document.title = page.title;
  // A restarted dashboard may have a new one.
  morph(document.querySelector("meta[name=csrf-token]"), page.querySelector("meta[name=csrf-token]"));
  morph(document.getElementById("main"), page.getElementById("main"), forced);
  forced = false;
  document.dispatchEvent(new Event("refreshed"));
}

function isOn() {
  return toggle?.getAttribute("aria-pressed") !== "false";
}

async function poll() {
  const began = performance.now();
  try {
    if (!document.hidden && isOn()) await refresh();
  } finally {
    // Poll less often for a page that is slow to render.
    setTimeout(poll, Math.min(TIMEOUT_MS, Math.max(POLL_MS, 4 * (performance.now() - began))));
  }
}

export function startLive() {
  localiseTimes(document);
  toggle?.addEventListener("click", () => toggle.setAttribute("aria-pressed", String(!isOn())));
  if (document.querySelector("[data-final]")) toggle.hidden = true;
  else if ([200, 502, 503].includes(status)) setTimeout(poll, POLL_MS);
}
