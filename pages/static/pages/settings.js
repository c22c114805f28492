// A look at a chosen picture, and the progress of an upload. The forms work without these.
"use strict";

for (const picture of document.querySelectorAll("[data-shows]")) {
  document.getElementById(picture.dataset.shows).addEventListener("change", ({ target }) => {
    if (!target.files[0]?.type.startsWith("image/")) return;
    picture.src = URL.createObjectURL(target.files[0]);
  });
}

// A refusal is shown in place, so that the file stays chosen.
document.querySelector("[data-upload]")?.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  const [bar, button] = [form.querySelector("progress"), form.querySelector(":scope > button")];
  const request = new XMLHttpRequest();

  function refuse(reasons) {
    for (const textContent of reasons) {
      bar.before(Object.assign(document.createElement("p"), { role: "alert", textContent }));
    }
    bar.hidden = true;
    button.disabled = false;
    button.focus();
  }

  request.upload.onprogress = ({ loaded, total }) => Object.assign(bar, { max: total, value: loaded });
  request.onerror = () => refuse(["The upload was cut off. Check your connection, and try again."]);
  request.onload = () => {
    if (request.status === 200) return location.assign(request.responseURL);
    const said = request.response?.querySelectorAll("main [role=alert], main:not(.settings) > p");
    const reasons = [...(said ?? [])].map((each) => each.textContent).filter(Boolean);
    refuse(reasons.length ? reasons : ["The server cannot take it now. Try again shortly."]);
  };
  for (const old of form.querySelectorAll("[role=alert]")) old.remove();
  request.open("POST", form.action);
  request.responseType = "document";
  request.send(new FormData(form));
  bar.hidden = false;
  button.disabled = true;
});
