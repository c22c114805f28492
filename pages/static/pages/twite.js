// What every members' page gains from a script. All of them work without it.
"use strict";

function say(message) {
  const flash = document.getElementById("flash");
  flash.replaceWith(Object.assign(flash.cloneNode(), { textContent: message }));
}

// The second click of a double click would undo the first.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("[hx-post] button")) event.preventDefault();
});

// Nobody asked for a poll, so its failure is not worth a message.
const isPoll = (event) => event.detail.elt.matches("[data-poll]");

document.addEventListener("htmx:responseError", (event) => {
  const { xhr } = event.detail;
  const isText = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  if (!isPoll(event)) say(isText ? xhr.responseText : "That did not work. Try again shortly.");
});

for (const name of ["htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(name, (event) => {
    if (!isPoll(event)) say("The server did not answer. Check your connection, and try again.");
  });
}
