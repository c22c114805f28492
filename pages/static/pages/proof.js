// Solves the sign-up form's proof of work (ALTCHA, version 2) while the form is being filled in.
const field = document.querySelector("[name=proof]");
const status = document.getElementById("proof-status");

const bytes = (hex) => Uint8Array.from(hex.match(/../g), (pair) => parseInt(pair, 16));
const hex = (buffer) => Array.from(new Uint8Array(buffer), (byte) => byte.toString(16).padStart(2, "0")).join("");

async function solve(challenge) {
  const { nonce, salt, cost, keyLength, keyPrefix } = challenge.parameters;
  const method = { name: "PBKDF2", hash: "SHA-256", salt: bytes(salt), iterations: cost };
  for (let counter = 0; ; counter++) {
    const password = bytes(nonce + counter.toString(16).padStart(8, "0"));
    const key = await crypto.subtle.importKey("raw", password, "PBKDF2", false, ["deriveBits"]);
    const derivedKey = hex(await crypto.subtle.deriveBits(method, key, keyLength * 8));
    if (derivedKey.startsWith(keyPrefix)) return { counter, derivedKey };
  }
}

async function prove() {
  status.textContent = "Running a check against spam. It takes a few seconds.";
  const challenge = JSON.parse(field.dataset.challenge);
  field.value = btoa(JSON.stringify({ challenge, solution: await solve(challenge) }));
  status.textContent = "The check against spam is done.";
}

if (crypto.subtle) {
  let isWaiting = false;
  const proven = prove();
  field.form.addEventListener("submit", async (event) => {
    if (field.value) return;
    event.preventDefault();
    if (isWaiting) return;
    isWaiting = true;
    status.textContent = "Finishing the check against spam. The form is sent as soon as it is done.";
    await proven;
    field.form.requestSubmit();
  });
} else {
  status.textContent = "The check against spam cannot run, as this page was not loaded over HTTPS.";
}
