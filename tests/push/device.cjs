// A browser and its push service, sharing no code with Twite. A line of JSON in, a line out.
const crypto = require("node:crypto");
const readline = require("node:readline");
const ece = require("http_ece");

const ecdh = crypto.createECDH("prime256v1");
const auth = crypto.randomBytes(16).toString("base64url");
const say = (value) => console.log(JSON.stringify(value));
const parameter = (header, name) => header.match(`(?:^|[;, ])${name}=([\\w.-]+)`)[1];

function verified(token, key) {
  const point = Buffer.from(key, "base64url");
  const [x, y] = [1, 33].map((at) => point.subarray(at, at + 32).toString("base64url"));
  const jwk = { key: { kty: "EC", crv: "P-256", x, y }, format: "jwk", dsaEncoding: "ieee-p1363" };
  const [head, claims, signature] = token.split(".");
  const signed = Buffer.from(`${head}.${claims}`);
  if (!crypto.verify("sha256", signed, jwk, Buffer.from(signature, "base64url"))) {
    throw new Error("The VAPID signature is wrong.");
  }
  return JSON.parse(Buffer.from(claims, "base64url"));
}

function open({ headers, body }) {
  const version = headers["content-encoding"];
  const options = { version, privateKey: ecdh, authSecret: auth };
  let token, key;
  if (version === "aesgcm") {
    options.salt = parameter(headers.encryption, "salt");
    options.dh = parameter(headers["crypto-key"], "dh");
    [, token] = headers.authorization.match(/^WebPush (.+)$/);
    key = parameter(headers["crypto-key"], "p256ecdsa");
  } else {
    [, token, key] = headers.authorization.match(/^vapid t=(.+), ?k=(.+)$/);
  }
  const text = ece.decrypt(Buffer.from(body, "hex"), options).toString();
  return { text, key, claims: verified(token, key) };
}

say({ p256dh: ecdh.generateKeys("base64url"), auth });
readline.createInterface({ input: process.stdin }).on("line", (line) => say(open(JSON.parse(line))));
