// The server writes times in UTC. People read them in their own zone.

const clock = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const day = { day: "numeric", month: "short" };

function formatTime(date) {
  const now = new Date();
  if (date.toDateString() === now.toDateString()) return date.toLocaleString(undefined, { ...clock, second: "2-digit" });
  const year = date.getFullYear() === now.getFullYear() ? undefined : "numeric";
  return date.toLocaleString(undefined, { ...day, ...clock, year });
}

export function localiseTimes(root) {
  for (const element of root.querySelectorAll("time[datetime]")) {
    const date = new Date(element.dateTime);
    element.textContent = formatTime(date);
    element.title = date.toLocaleString(undefined, { dateStyle: "full", timeStyle: "long" });
  }
  for (const slot of root.querySelectorAll("[data-start]")) {
    slot.firstChild.textContent += ` from ${formatTime(new Date(slot.dataset.start))}`;
  }
}
