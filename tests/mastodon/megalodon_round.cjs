// A member's round with megalodon: node megalodon_round.cjs SERVER PICTURE. See test_megalodon.py.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { setTimeout: sleep } = require("node:timers/promises");
const { default: connect, detector } = require("megalodon");

const [server, picture] = process.argv.slice(2);
const password = "a long walk by the canal";
const callback = "http://127.0.0.1/back";

const data = async (request) => (await request).data;
const ids = async (request) => (await data(request)).map((each) => each.id);

/** For what workers deliver. */
async function eventually(read, expected) {
  for (let left = 200; ; left--) {
    try {
      return assert.deepEqual(await read(), expected);
    } catch (error) {
      if (!left) throw error;
    }
    await sleep(100);
  }
}

/** What a browser does on the consent page. */
async function allow(url, username) {
  const page = await fetch(url);
  const hidden = (await page.text()).matchAll(/type="hidden" name="(\w+)" value="([^"]*)"/g);
  const form = Object.fromEntries([...hidden].map(([, name, value]) => [name, value]));
  const sent = await fetch(url, {
    method: "POST",
    redirect: "manual",
    headers: { Cookie: page.headers.getSetCookie().map((each) => each.split(";")[0]).join("; ") },
    body: new URLSearchParams({ ...form, username, password }),
  });
  return new URL(sent.headers.get("Location")).searchParams.get("code");
}

async function signIn(kind, username) {
  const anyone = connect(kind, server);
  const app = await anyone.registerApp("Shark", { redirect_uris: callback });
  const code = await allow(app.url, username);
  const token = await anyone.fetchAccessToken(app.client_id, app.client_secret, code, callback);
  const member = connect(kind, server, token.access_token);
  member.id = (await data(member.verifyAccountCredentials())).id;
  member.signOut = () => anyone.revokeToken(app.client_id, app.client_secret, token.access_token);
  return member;
}

const steps = {
  async profile(ada, bob) {
    const fields_attributes = [{ name: "Home", value: "London" }];
    await ada.updateCredentials({ display_name: "Ada L.", bot: true, fields_attributes });
    const [found] = await data(bob.searchAccount("ada"));
    assert.deepEqual([found.display_name, found.bot, found.fields[0].value], ["Ada L.", true, "London"]);
    assert.ok((await data(bob.followAccount(ada.id))).following);
  },

  async talk(ada, bob) {
    const media = await data(ada.uploadMedia(fs.createReadStream(picture), { description: "tiles" }));
    const post = await data(ada.postStatus("My #kitchen flor", { media_ids: [media.id] }));
    await eventually(() => ids(bob.getHomeTimeline()), [post.id]);
    const reply = await data(bob.postStatus("@ada Handsome", { in_reply_to_id: post.id }));
    await bob.favouriteStatus(post.id);
    await bob.reblogStatus(post.id);
    await bob.bookmarkStatus(post.id);
    assert.deepEqual(await ids(bob.getBookmarks()), [post.id]);
    assert.equal((await data(ada.getStatusContext(post.id))).descendants[0].id, reply.id);
    const told = async (member) => (await data(member.getNotifications())).map((n) => n.type).sort();
    await eventually(() => told(ada), ["favourite", "follow", "mention", "reblog"]);

    await ada.editStatus(post.id, { status: "My #kitchen floor", media_ids: [media.id] });
    const edited = await data(bob.getStatus(post.id));
    assert.ok(edited.edited_at);
    assert.equal(edited.media_attachments[0].description, "tiles");
    await eventually(() => told(bob), ["update"]);
    await eventually(async () => (await data(bob.search("floor"))).statuses.map((s) => s.id), [post.id]);
    assert.ok((await data(ada.pinStatus(post.id))).pinned);
  },

  async audiences(ada, bob) {
    const secret = await data(ada.postStatus("@bob psst", { visibility: "direct" }));
    const [conversation] = await data(bob.getConversationTimeline());
    assert.deepEqual([conversation.last_status.id, conversation.unread], [secret.id, true]);
    assert.equal((await data(bob.readConversation(conversation.id))).unread, false);
    await assert.rejects(connect("mastodon", server).getStatus(secret.id), /404/);
  },

  async polls(ada, bob) {
    const options = { poll: { options: ["Tea", "Coffee"], expires_in: 3600 } };
    const { poll } = await data(ada.postStatus("Which?", options));
    const voted = await data(bob.votePoll(poll.id, [1]));
    assert.deepEqual(voted.options.map((each) => each.votes_count), [0, 1]);
  },

  async scheduling(ada) {
    const scheduled_at = new Date(Date.now() + 3600_000).toISOString();
    const later = await data(ada.postStatus("Later", { scheduled_at }));
    assert.deepEqual(await ids(ada.getScheduledStatuses()), [later.id]);
    await ada.cancelScheduledStatus(later.id);
    assert.deepEqual(await ids(ada.getScheduledStatuses()), []);
  },

  async reading(ada, bob) {
    const list = await data(bob.createList("Friends"));
    await bob.addAccountsToList(list.id, [ada.id]);
    const post = await data(ada.postStatus("In the list"));
    await eventually(() => ids(bob.getListTimeline(list.id, { limit: 1 })), [post.id]);
    assert.ok((await data(ada.followTag("birds"))).following);
    const tagged = await data(bob.postStatus("Look, #birds"));
    await eventually(() => ids(ada.getHomeTimeline({ limit: 1 })), [tagged.id]);
    const filter = await data(ada.createFilter("spoiler", ["home"]));
    assert.deepEqual(await ids(ada.getFilters()), [filter.id]);
    assert.ok((await data(ada.muteAccount(bob.id, true))).muting);
    assert.ok(!(await ids(ada.getHomeTimeline())).includes(tagged.id));
  },

  async leaving(ada) {
    await ada.signOut();
    await assert.rejects(ada.getHomeTimeline(), /401/);
  },
};

async function main() {
  const kind = await detector(server);
  assert.equal(kind, "mastodon");
  const instance = await data(connect(kind, server).getInstance());
  assert.equal(instance.configuration.statuses.max_characters, 280);
  const members = [await signIn(kind, "ada"), await signIn(kind, "bob")];
  for (const [name, step] of Object.entries(steps)) {
    await step(...members);
    console.log(name);
  }
}

main().catch((error) => {
  console.error(error.stack, error.response?.data ?? "");
  process.exitCode = 1;
});
