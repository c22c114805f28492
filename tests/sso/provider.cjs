// npm's oidc-provider on loopback. Any password signs in, and the login is the subject.
const http = require("node:http");
const { Provider } = require("oidc-provider");

const [port, secret, ...redirect_uris] = process.argv.slice(2);
const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [
    { client_id: "twite", client_secret: secret, redirect_uris },
    { client_id: "public", token_endpoint_auth_method: "none", redirect_uris },
  ],
  pkce: { required: () => true },
  claims: { email: ["email", "email_verified"], profile: ["preferred_username"] },
  findAccount: (context, sub) => ({
    accountId: sub,
    claims: () => ({
      sub,
      preferred_username: sub,
      email: `${sub}@example.org`,
      email_verified: !sub.startsWith("unverified"),
    }),
  }),
});
provider.use(async (context, next) => {
  context.set("Content-Security-Policy", "default-src 'unsafe-inline'"); // Its pages name a web font.
  await next();
});

http.createServer(provider.callback()).listen(port, "127.0.0.1", () => console.log("ready"));
process.stdin.on("end", () => process.exit()).resume();
