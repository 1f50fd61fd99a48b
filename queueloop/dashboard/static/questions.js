// An item with several questions: answers collect in their boxes, and are sent together.

function questions() {
  return [...document.querySelectorAll("[data-question]")];
}

function boxOf(question) {
  return question.querySelector("[name=answer]");
}

function nextAfter(question) {
  return questions()[questions().indexOf(question) + 1];
}

/** The question that keys act on: the one with the focus, or else the first without an answer. */
export function currentQuestion() {
  const all = questions();
  if (all.length === 1) return all[0];
  return document.activeElement.closest("[data-question]") ?? all.find((question) => !boxOf(question)?.value);
}

/** Returns false for any other button, and for an only question's option, which is sent at once. */
export function noteOption(button) {
  const question = button.closest("[data-question]");
  if (!question || questions().length === 1) return false;
  boxOf(question).value = button.dataset.option;
  (nextAfter(question) ?? button.form.querySelector("button.primary")).focus();
  return true;
}

export function startQuestions() {
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !event.target.matches("[data-question], [name=answer]")) return;
    event.preventDefault();
    const question = event.target.closest("[data-question]");
    if (nextAfter(question)) nextAfter(question).focus();
    else boxOf(question)?.form.requestSubmit();
  });
}
