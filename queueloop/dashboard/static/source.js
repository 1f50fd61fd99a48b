// The document pane: highlights the mark of the focused field, and scrolls it into view.

const READABLE_PX = 500; // a narrower pane starts zoomed in

function reveal(mark) {
  const pane = mark?.closest(".sheets");
  if (!pane) return;
  const [box, frame] = [mark.getBoundingClientRect(), pane.getBoundingClientRect()];
  // Only the pane scrolls: on a phone the page would jump away from the field.
  if (box.top < frame.top + 24 || box.bottom > frame.bottom - 24) {
    pane.scrollTop += box.top + box.height / 2 - (frame.top + frame.height / 2);
  }
  if (box.left < frame.left || box.right > frame.right) {
    pane.scrollLeft += box.left + box.width / 2 - (frame.left + frame.width / 2);
  }
}

function currentMark() {
  return ["[data-picked]", ".doubted", ".offered"].map((mark) => document.querySelector(`.sheets ${mark}`)).find(Boolean);
}

function pick(event) {
  const name = event.target.closest?.("[data-points-at]")?.dataset.pointsAt;
  if (!name) return;
  for (const mark of document.querySelectorAll("[data-marks]")) {
    mark.toggleAttribute("data-picked", mark.dataset.marks.split(" ").includes(name));
  }
  reveal(document.querySelector(".sheets [data-picked]"));
}

export function startSource() {
  let shown = null;
  const revealOnce = () => {
    const pane = document.querySelector(".sheets");
    if (pane === shown) return;
    shown = pane;
    if (currentMark() && pane.clientWidth < READABLE_PX) pane.toggleAttribute("data-zoomed", true);
    reveal(currentMark());
  };
  revealOnce();
  document.addEventListener("refreshed", revealOnce);
  document.addEventListener("focusin", pick);
  document.addEventListener("click", (event) => {
    if (!event.target.closest("[data-zooms]")) return;
    document.querySelector(".sheets").toggleAttribute("data-zoomed");
    reveal(currentMark());
  });
  // If a page's image fails to load, show the server's reason.
  const showImageError = async (image) => {
    const sheet = image.closest(".sheet");
    const reason = await fetch(image.src).then((response) => response.json()).catch(() => ({}));
    sheet.textContent = reason.detail ?? "The page could not be loaded. Reload to try again.";
    sheet.className = "empty";
  };
  document.addEventListener("error", (event) => event.target.matches?.(".sheet img") && showImageError(event.target), true);
  for (const image of document.querySelectorAll(".sheet img")) {
    if (image.currentSrc && image.complete && !image.naturalWidth) showImageError(image);
  }
}
