// Files and folders that are dropped on a batch's page, or chosen with its button.

import { counted, post, showToast } from "./api.js";
import { refresh } from "./live.js";

// One request stays well under the server's limits, however much is dropped.
const FILES_AT_ONCE = 100;
const BYTES_AT_ONCE = 32 << 20;

const chooser = () => document.querySelector("[data-upload]");

// A file is named by its path within the dropped folder, as a run over that folder names it.
async function* filesIn(entry) {
  if (entry.isFile) {
    yield { name: entry.fullPath.replace(/^\/([^/]+\/)?/, ""), file: await new Promise((...settle) => entry.file(...settle)) };
    return;
  }
  const reader = entry.createReader();
  for (let part; (part = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
    for (const inner of part) yield* filesIn(inner);
  }
}

async function* named(dropped) {
  for (const each of dropped) {
    if (each instanceof File) yield { name: each.name, file: each };
    else yield* filesIn(each);
  }
}

async function* requests(dropped) {
  let [form, count, bytes] = [new FormData(), 0, 0];
  for await (const { name, file } of named(dropped)) {
    if (count && (count === FILES_AT_ONCE || bytes + file.size > BYTES_AT_ONCE)) {
      yield form;
      [form, count, bytes] = [new FormData(), 0, 0];
    }
    form.append("files", file, name);
    [count, bytes] = [count + 1, bytes + file.size];
  }
  if (count) yield form;
}

async function upload(dropped) {
  let [added, known, skipped] = [0, 0, 0];
  const tally = () =>
    `Added ${counted(added, "item")}` +
    (known ? `; the batch already had ${known}` : "") +
    (skipped ? `; left out ${counted(skipped, "hidden or unfinished file")}` : "");
  try {
    for await (const form of requests(dropped)) {
      showToast(added ? `${tally()}, and more are on their way…` : "Adding files…", "busy");
      const reply = await post(chooser().dataset.upload, form);
      [added, known, skipped] = [added + reply.added, known + reply.known, skipped + reply.skipped.length];
    }
    showToast(`${tally()}.`);
  } catch (error) {
    showToast(`${error.message} ${tally()}, and stopped there.`, "failed");
  }
  await refresh();
}

export function startUploads() {
  if (!chooser()) return;
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  const showTarget = (shown) => document.body.toggleAttribute("data-dropping", shown);
  document.addEventListener("dragover", (event) => showTarget(hasFiles(event)) && event.preventDefault());
  document.addEventListener("dragleave", (event) => event.relatedTarget || showTarget(false));
  document.addEventListener("drop", (event) => {
    showTarget(false);
    if (!hasFiles(event)) return;
    event.preventDefault();
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    upload(items.map((item) => item.webkitGetAsEntry() ?? item.getAsFile()));
  });
  document.addEventListener("change", (event) => {
    if (event.target !== chooser()) return;
    upload([...event.target.files]);
    event.target.value = "";
  });
}
