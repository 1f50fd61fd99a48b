// Buttons and forms with data-post.

import { counted, post, showToast } from "./api.js";
import { refresh } from "./live.js";
import { isEdited } from "./morph.js";
import { noteOption } from "./questions.js";
import { selection } from "./selection.js";

function edits(form) {
  const edited = [...form.querySelectorAll("[data-field]")].filter(isEdited);
  if (!edited.length) throw new Error("Nothing is changed yet.");
  const emptied = edited.find((field) => !field.value.trim());
  if (emptied) throw new Error(`Give a value for ${emptied.dataset.field}.`);
  return Object.fromEntries(edited.map((field) => [field.dataset.field, field.value]));
}

function answer(form, pressed) {
  // The page navigates away after an answer, which would lose the edits.
  if ([...document.querySelectorAll("#case [data-field]")].some(isEdited)) {
    throw new Error("A field is edited. Save the corrections first, or undo the edit.");
  }
  const typed = [...form.querySelectorAll("[name=answer]")].map((box) => box.value.trim() || null);
  return { texts: pressed?.dataset.option ? [pressed.dataset.option] : typed, seen: Number(form.dataset.seen) };
}

const BODIES = {
  edits,
  answer,
  selection,
  corrections: (form) => ({ values: edits(form), seen: Number(form.dataset.seen) }),
};

function isConfirmed(question, label) {
  const dialog = document.getElementById("confirm");
  document.getElementById("confirm-question").textContent = question;
  document.getElementById("confirm-yes").textContent = label;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

async function submitAction(pressed, form) {
  const { post: url, body, confirm, done, then, sends } = { ...form?.dataset, ...pressed?.dataset };
  const busy = form ?? pressed;
  const alert = form?.querySelector("[role=alert]");
  if (busy.ariaBusy || (confirm && !(await isConfirmed(confirm, pressed.textContent)))) return;
  busy.ariaBusy = "true";
  try {
    const reply = await post(url, sends ? BODIES[sends](form, pressed) : body && JSON.parse(body));
    if (then) return location.assign(then); // stays busy, so that a second key press cannot answer again
    showToast(reply.count === 0 ? "Nothing changed: no item was in a state for that." : done.replace("{count}", counted(reply.count ?? 0, "item")));
    if (alert) alert.textContent = "";
    form?.closest("dialog")?.close();
    form?.reset();
    await refresh({ force: true });
  } catch (error) {
    if (alert) alert.textContent = error.message;
    else showToast(error.message, "failed");
  }
  busy.ariaBusy = null;
}

export function startActions() {
  document.addEventListener("click", (event) => {
    const pressed = event.target.closest("button[type=button]:is([data-post], [data-option])");
    if (pressed && !noteOption(pressed)) submitAction(pressed, pressed.form);
    event.target.closest("[data-closes]")?.closest("dialog").close();
  });
  document.addEventListener("submit", (event) => {
    if (!event.target.dataset.sends) return;
    event.preventDefault();
    submitAction(event.submitter, event.target);
  });
  document.getElementById("ceilings")?.addEventListener("close", ({ target }) => {
    target.querySelector("form").reset();
    target.querySelector("[role=alert]").textContent = "";
  });
  // The back-forward cache may restore a page that is stale and still marked busy.
  addEventListener("pageshow", (event) => event.persisted && location.reload());
}
