// Updates the DOM in place from a fresh copy, and keeps the user's focus, selected text, typed text and ticks.

// Set by the person or by scripts, never by the server.
const CLIENT_ATTRIBUTES = new Set(["open", "aria-busy"]);

function hasFocus(node) {
  const selection = getSelection();
  return node.contains(document.activeElement) || (!selection.isCollapsed && selection.containsNode(node, true));
}

export function isEdited(field) {
  return field.type === "checkbox" ? field.checked : field.value !== field.defaultValue;
}

function isInUse(node) {
  return hasFocus(node) || [...(node.querySelectorAll?.("input, textarea") ?? [])].some(isEdited);
}

function morphAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (CLIENT_ATTRIBUTES.has(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

function morphChildren(old, fresh, force) {
  const keyed = new Map([...old.children].filter((child) => child.id).map((child) => [child.id, child]));
  const unkeyed = [...old.childNodes].filter((child) => !child.id);
  const wanted = new Set();
  for (const node of [...fresh.childNodes]) {
    const index = node.id ? -1 : unkeyed.findIndex((child) => child.nodeName === node.nodeName);
    const match = index < 0 ? keyed.get(node.id) : unkeyed.splice(index, 1)[0];
    if (match) morph(match, node, force);
    wanted.add(match ?? node);
  }
  for (const child of [...old.childNodes].filter((node) => !wanted.has(node))) {
    if (force || !isInUse(child)) child.remove();
    else child.setAttribute?.("data-gone", "");
  }
  let cursor = old.firstChild;
  for (const node of wanted) {
    while (cursor && !wanted.has(cursor)) cursor = cursor.nextSibling;
    // Moving a node would drop its focus, so the others move around it.
    if (node === cursor || (node.parentNode === old && hasFocus(node))) cursor = node.nextSibling;
    else old.insertBefore(node, cursor);
  }
}

// Typed text belongs to the version that was shown, so a versioned element is replaced whole or not at all.
function replaceVersion(old, fresh, force) {
  if (old.dataset.version === fresh.dataset.version) return;
  if (!force && isInUse(old)) return old.setAttribute("data-gone", "");
  morphAttributes(old, fresh);
  old.replaceChildren(...fresh.childNodes);
}

/** `force` also discards the user's edits and selection. It is used after their own change. */
export function morph(old, fresh, force = false) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data && !hasFocus(old)) old.data = fresh.data;
    return;
  }
  if (old.matches("[data-still], input:focus, select:focus, textarea:focus") || old.isEqualNode(fresh)) return;
  if (old.hasAttribute("data-version")) return replaceVersion(old, fresh, force);
  morphAttributes(old, fresh);
  morphChildren(old, fresh, force);
}
