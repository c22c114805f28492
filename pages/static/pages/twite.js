// What every members' page gains from a script. All of them work without it.

const POLL_MS = 10_000;

function say(message) {
  const flash = document.getElementById("flash");
  flash.textContent = message;
  for (const fading of flash.getAnimations()) fading.currentTime = 0;
}

// Times

function localize(root) {
  for (const time of root.querySelectorAll("time[datetime]")) {
    const style = { dateStyle: "medium", timeStyle: "short" };
    const local = new Date(time.dateTime).toLocaleString(undefined, style);
    if (time.matches(".exact")) time.textContent = local;
    else time.title = local;
  }
}

localize(document);
document.addEventListener("htmx:load", (event) => localize(event.target));

// Clicks and keys

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (menu !== except) menu.open = false;
  }
}

// The second click of a double click would undo the first. This runs before htmx sees it.
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest(".reactions button, .follow button")) return;
  event.preventDefault();
  event.stopPropagation();
}

document.addEventListener("click", ignoreSecondClick, { capture: true });

document.addEventListener("click", ({ target }) => {
  if (document.querySelector(".menu[open]")) return closeMenus(target.closest(".menu"));
  const isControl = target.closest("a, button, summary, form, video");
  if (!isControl && getSelection().isCollapsed) {
    target.closest(".tweet")?.querySelector(":scope > header .permalink")?.click();
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  document.querySelector(".menu[open] > summary")?.focus();
  closeMenus();
});

// Requests. Nobody asked for a poll, so its failure neither shows nor leads to the sign-in page.

const isPoll = (event) => event.detail.elt.matches("[data-poll]");

// If the sign-in has ended, the new one leads back to this page and its draft.
document.addEventListener("htmx:configRequest", (event) => {
  if (!isPoll(event)) event.detail.parameters.next ??= location.pathname + location.search;
});

document.addEventListener("htmx:beforeOnLoad", (event) => {
  if (!isPoll(event)) return;
  const { elt, xhr } = event.detail;
  // The same again would take the focus away, and be read out again.
  if (xhr.status >= 400 || xhr.responseText === elt.lastAnswer) event.preventDefault();
  else elt.lastAnswer = xhr.responseText;
});

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const isText = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  say(isText ? xhr.responseText : "That did not work. Try again shortly.");
});

for (const name of ["htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(name, (event) => {
    if (!isPoll(event)) say("The server did not answer. Check your connection, and try again.");
  });
}

function poll() {
  if (document.hidden) return;
  for (const poller of document.querySelectorAll("[hx-trigger=poll]")) htmx.trigger(poller, "poll");
}

setInterval(poll, POLL_MS);
document.addEventListener("visibilitychange", poll);
