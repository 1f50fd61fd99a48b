// POSTs to the JSON API, and the toast that shows the outcome.

const TOAST_MS = 5000;
let toastTimer;

/** Throws an Error whose message can be shown to the user. */
export async function post(url, body) {
  const headers = { "X-CSRF-Token": document.querySelector("meta[name=csrf-token]").content };
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(url, { method: "POST", headers, body }).catch(() => {
    throw new Error("The dashboard did not answer, so this may not have been done.");
  });
  const reply = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(reply.detail ?? `The dashboard answered with ${response.status}.`);
  return reply;
}

/** A failure, or work under way, stays until it is clicked or replaced. */
export function showToast(text, kind = "done") {
  const toast = document.getElementById("toast");
  toast.textContent = text;
  toast.className = kind;
  toast.onclick = () => (toast.textContent = "");
  clearTimeout(toastTimer);
  if (kind === "done") toastTimer = setTimeout(toast.onclick, TOAST_MS);
}

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
