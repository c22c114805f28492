// The composer: a draft that outlives its page, and uploads that start as files are chosen.
// Drafts are in the tab's own storage, so none stays behind on a shared computer.

const PREFIX = "draft ";
const form = document.querySelector(".composer");

function dropSentDraft() {
  const key = location.hash.match(/^#sent-(.+)/)?.[1];
  if (!key) return;
  for (const [name, draft] of Object.entries(sessionStorage)) {
    if (name.startsWith(PREFIX) && new URLSearchParams(draft).get("key") === key) {
      sessionStorage.removeItem(name);
    }
  }
  history.replaceState(null, "", location.pathname + location.search);
}

function typed() {
  const fields = new FormData(form);
  fields.delete("csrfmiddlewaretoken");
  fields.delete("files");
  return new URLSearchParams(fields);
}

function restore(draft) {
  for (const field of form.querySelectorAll("input, textarea, select")) {
    if (field.type === "checkbox") field.checked = draft.has(field.name);
    else if (draft.has(field.name) && field.name !== "media_ids") field.value = draft.get(field.name);
    if (field.checked || (field.type === "text" && field.value)) field.closest("details").open = true;
  }
  form.querySelector("#text").dispatchEvent(new Event("input"));
  form.querySelector("#attachments").replaceChildren();
  if (draft.has("media_ids")) {
    const values = { ...Object.fromEntries(draft), media_ids: draft.getAll("media_ids") };
    htmx.ajax("POST", "/compose/attachments", { source: "#attachments", values });
  }
}

function keepDraft() {
  const name = PREFIX + form.dataset.draft;
  const save = () => {
    const fields = typed();
    const isEmpty = !["text", "media_ids", "option_1", "content_warning"].some((each) => fields.get(each));
    if (isEmpty) sessionStorage.removeItem(name);
    else sessionStorage.setItem(name, fields);
  };
  const draft = sessionStorage.getItem(name);
  if (form.hasAttribute("data-is-bound")) save();
  else if (draft) restore(new URLSearchParams(draft));
  form.addEventListener("input", save);
  form.addEventListener("submit", save);
  form.querySelector("#attachments").addEventListener("htmx:afterSwap", save);
}

function watchUploads() {
  const [files, list, send] = ["#files", "#attachments", "#send"].map((id) => form.querySelector(id));
  const setBusy = (isBusy) => {
    send.disabled = files.disabled = list.inert = isBusy;
    form.querySelector("#uploading").hidden = !isBusy;
  };
  form.querySelector(".files summary").addEventListener("click", (event) => {
    event.preventDefault();
    files.click();
  });
  const concernsFiles = (event) => event.detail.target === list;
  form.addEventListener("htmx:beforeSend", (event) => concernsFiles(event) && setBusy(true));
  form.addEventListener("htmx:beforeOnLoad", (event) => concernsFiles(event) && setBusy(false));
  form.addEventListener("htmx:afterRequest", (event) => {
    if (!concernsFiles(event)) return;
    setBusy(false);
    files.value = "";
    list.querySelector(".attachment:last-of-type textarea")?.focus();
  });
}

// Messages arrive above the form. Someone who has scrolled up to read is left where they are.
function stayInView(log) {
  log?.addEventListener("htmx:beforeSwap", ({ detail }) => {
    const isInView = form.getBoundingClientRect().top < innerHeight;
    if (isInView && detail.shouldSwap) setTimeout(() => form.scrollIntoView({ block: "nearest" }));
  });
}

dropSentDraft();
document.addEventListener("submit", ({ target }) => {
  if (target.action.endsWith?.("/auth/sign_out")) sessionStorage.clear();
});
if (form) {
  htmx.process(form);
  watchUploads();
  keepDraft();
  stayInView(document.querySelector("[role=log]"));
  const text = form.querySelector("#text");
  text.setSelectionRange(text.value.length, text.value.length);
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    if (event.ctrlKey || event.metaKey) form.querySelector("#send").click();
    else if (event.target.type === "text") event.preventDefault();
  });
}
// Coming back to a page that the browser kept would show a draft that has been sent.
addEventListener("pageshow", (event) => event.persisted && form && location.reload());
