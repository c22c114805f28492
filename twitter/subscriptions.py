"""Everything that follows from each event, and what the relay does by the clock.

A job stores its subscription's name and its event's class name, so neither may ever change. A new
subscription gives the current release as `since`.
"""

from dataclasses import replace

from django.conf import settings

import accounts.cache
import accounts.preferences.cache
import accounts.preferences.erasing
import community.erasing
import community.signups.records
import community.site.cache
import transfer.cache
import tweets.cache
import tweets.erasure
from accounts import deletion, expiry, pictures, standing
from accounts.events import (
    AccountDeleted,
    ConnectionsErased,
    EverySweepDue,
    Followed,
    FollowsAdded,
    MailDue,
    RelationshipChanged,
    StandingChanged,
    SweepDue,
    TokenRevoked,
    Unfollowed,
    UserChanged,
)
from accounts.graph import bulk
from accounts.mail import sending
from accounts.preferences.events import PreferencesChanged
from attachments import blurhashes, public_copies, removal, transcoding
from attachments.events import (
    AttachmentsDiscarded,
    BlurhashesDue,
    CopiesDue,
    TweetMediaChanged,
    VideoUploaded,
)
from blocklist import terms
from community.site.events import SiteChanged
from eventfeed import retention
from eventfeed.retention import FeedPurgeDue
from integrations import members
from integrations.webhooks import dispatch
from integrations.webhooks import sending as webhooks
from moderation import clearing, evidence, notices, stats
from moderation.events import EvidenceExpired, PictureReinstated, ReportsDismissed
from notifications import edits, erasing, subscribers
from notifications import handlers as notify
from notifications import polls as poll_notices
from notifications.events import Notified
from outbox import leases, regions, relay
from outbox.deliveries import waiting as deliveries
from outbox.deliveries.sender import Sender
from outbox.deliveries.waiting import DeliveriesDue
from outbox.subscriptions import BULK, CDN, EVENTS, FANOUT, MEDIA, SEARCH, inline, queued
from push import sending as push
from search import refolding
from search.indexing import index_tweet
from search.refolding import RefoldingDue
from sso import identities, trips
from timelines import celebrities, fanout, hashtags, horizon, markers
from timelines.celebrities import AuthorRising, FollowersMustMerge
from timelines.hashtags import HashtagBackfillDue, HashtagsBackfilled
from transfer import cleanup
from transfer.events import (
    ExportDue,
    FileDiscarded,
    HistoryChanged,
    ImportDue,
    ImportEnded,
    UndoDue,
)
from transfer.exports import exporting
from transfer.imports import importing, undoing
from tweets import idempotency, withdrawal
from tweets.events import (
    BookmarksChanged,
    LikeChanged,
    QuotingChanged,
    TweetDeleted,
    TweetEdited,
    TweetModerated,
    TweetPosted,
)
from tweets.polls import lifetime, showing, voting
from tweets.polls.events import PollEnded, VoteChanged, VotesVoided
from tweets.scheduling import publishing, schedule
from tweets.scheduling.publishing import ScheduledTweetsDue
from tweets.store import revisions

# A site that lacks an engine needs no worker for its queue.
_INDEX = SEARCH if settings.OPENSEARCH_URL else EVENTS
_COPIES = CDN if public_copies.are_kept() else EVENTS

# With each kind of request that goes to users' addresses.
SENDER = Sender(webhooks.KIND, push.PUSH)

_ERASERS = [
    inline("accounts.cache.refresh_user", accounts.cache.refresh_user),
    queued("accounts.deletion.erase_account", deletion.erase_account, BULK),
    queued("tweets.erasure.erase_activity", tweets.erasure.erase_activity, BULK),
    queued("polls.erase_votes", voting.erase_votes, BULK, since=2),
    queued("scheduling.erase", schedule.erase, since=2),
    queued("integrations.members.erase", members.erase, since=2),
    queued("timelines.markers.erase", markers.erase),
    queued("accounts.pictures.erase_uploads", pictures.erase_uploads, BULK),
    queued("transfer.cleanup.erase_account", cleanup.erase_account, BULK),
    queued("notifications.erase_for_account", erasing.erase_for_account, BULK, since=2),
    queued("sso.erase", identities.erase, since=2),
    queued("preferences.erase", accounts.preferences.erasing.erase, BULK, since=2),
    queued("community.erase", community.erasing.erase, BULK, since=2),
]

SUBSCRIPTIONS = {
    TweetPosted: [
        inline("tweets.cache.refresh_tweet", tweets.cache.refresh_tweet),
        inline("timelines.fanout.deliver_to_author", fanout.deliver_to_author),
        queued(
            fanout.TO_FOLLOWERS,
            fanout.deliver_to_followers,
            FANOUT,
            affects_cache=True,
            holds_horizon=True,
        ),
        queued("search.indexing.index_tweet", index_tweet, _INDEX),
        queued(
            "notifications.handlers.tweet_posted", notify.tweet_posted, only_if=notify.may_notify
        ),
        queued(
            "notifications.subscribers",
            subscribers.tweet_posted,
            since=2,
            only_if=subscribers.may_notify,
        ),
    ],
    TweetEdited: [
        inline("tweets.cache.refresh_tweet", tweets.cache.refresh_tweet, since=2),
        inline("timelines.fanout.deliver_to_tags", fanout.deliver_to_tags, since=2),
        queued("search.indexing.index_tweet", index_tweet, _INDEX, since=2),
        queued(
            "notifications.new_mentions", notify.tweet_posted, only_if=notify.has_mentions, since=2
        ),
        queued("notifications.edits.tell_sharers", edits.tell_sharers, FANOUT, since=2),
    ],
    TweetDeleted: [
        inline("tweets.cache.refresh_tweet", tweets.cache.refresh_tweet),
        queued("notifications.handlers.tweet_deleted", notify.tweet_deleted),
        queued("search.indexing.index_tweet", index_tweet, _INDEX),
    ],
    TweetModerated: [
        inline("tweets.cache.refresh_tweet", tweets.cache.refresh_tweet),
        queued("tweets.withdrawal.review_tweet", withdrawal.review_tweet, _COPIES),
    ],
    QuotingChanged: [inline("tweets.cache.refresh_tweet", tweets.cache.refresh_tweet, since=2)],
    LikeChanged: [
        inline("tweets.cache.refresh_like", tweets.cache.refresh_like),
        queued("notifications.handlers.like_changed", notify.like_changed),
    ],
    BookmarksChanged: [inline("tweets.cache.refresh_bookmarks", tweets.cache.refresh_bookmarks)],
    VoteChanged: [inline("polls.refresh_vote", showing.refresh_vote, since=2)],
    VotesVoided: [queued("polls.erase_voided", voting.erase_voided, since=2)],
    PollEnded: [queued("notifications.poll_ended", poll_notices.poll_ended, FANOUT, since=2)],
    ScheduledTweetsDue: [queued("scheduling.publish_next", publishing.publish_next, since=2)],
    VideoUploaded: [queued("attachments.transcoding.transcode", transcoding.transcode, MEDIA)],
    BlurhashesDue: [queued("attachments.fill_blurhashes", blurhashes.fill_in, BULK, since=2)],
    TweetMediaChanged: [inline("tweets.cache.refresh_media", tweets.cache.refresh_media)],
    AttachmentsDiscarded: [queued("attachments.removal.remove_files", removal.remove_files, MEDIA)],
    CopiesDue: [queued("tweets.withdrawal.review_uploads", withdrawal.review_uploads, _COPIES)],
    StandingChanged: [
        queued("tweets.withdrawal.review_account", withdrawal.review_account, _COPIES)
    ],
    Followed: [
        inline("timelines.fanout.drop_home_window", fanout.drop_home_window),
        inline("accounts.cache.refresh_relationship", accounts.cache.refresh_relationship),
        queued("timelines.celebrities.review_followed", celebrities.review_followed),
        queued("notifications.handlers.relationship_changed", notify.relationship_changed),
    ],
    FollowsAdded: [
        inline("timelines.fanout.drop_home_windows", fanout.drop_home_windows, since=2),
        inline("accounts.cache.forget_followers", accounts.cache.forget_followers, since=2),
        queued("accounts.graph.bulk.announce", bulk.announce, since=2),
    ],
    Unfollowed: [
        inline("accounts.cache.refresh_relationship", accounts.cache.refresh_relationship),
        queued("timelines.celebrities.review_followed", celebrities.review_followed),
        queued("notifications.handlers.relationship_changed", notify.relationship_changed),
    ],
    RelationshipChanged: [
        inline("accounts.cache.refresh_relationship", accounts.cache.refresh_relationship),
        queued("notifications.handlers.relationship_changed", notify.relationship_changed),
    ],
    AuthorRising: [
        queued(
            "timelines.celebrities.tell_followers_to_merge",
            celebrities.tell_followers_to_merge,
            FANOUT,
            affects_cache=True,
        )
    ],
    FollowersMustMerge: [inline("celebrities.forget_viewers", celebrities.forget_viewers, since=2)],
    UserChanged: [inline("accounts.cache.refresh_user", accounts.cache.refresh_user)],
    PreferencesChanged: [inline("preferences.forget", accounts.preferences.cache.forget, since=2)],
    SiteChanged: [inline("community.refresh_site", community.site.cache.refresh, since=2)],
    HashtagBackfillDue: [
        queued("hashtags.backfill", hashtags.backfill, BULK, affects_cache=True, since=2)
    ],
    HashtagsBackfilled: [inline("hashtags.drop_windows", hashtags.drop_windows, since=2)],
    RefoldingDue: [queued("search.refold", refolding.run, BULK, since=2)],
    TokenRevoked: [inline("accounts.cache.forget_token", accounts.cache.forget_token)],
    AccountDeleted: _ERASERS,
    SweepDue: [replace(each, since=2) for each in _ERASERS],
    EverySweepDue: [queued("accounts.sweep_all", deletion.sweep_all, since=2)],
    Notified: [queued("push.queue", push.queue, since=2, only_if=push.has_subscription)],
    ConnectionsErased: [inline("accounts.cache.forget_connected", accounts.cache.forget_connected)],
    ReportsDismissed: [queued("moderation.notices.tell_reporters", notices.tell_reporters, FANOUT)],
    EvidenceExpired: [queued("moderation.evidence.remove_files", evidence.remove_files, MEDIA)],
    PictureReinstated: [
        queued("moderation.restore_picture", clearing.restore_picture, MEDIA, since=2)
    ],
    MailDue: [queued("accounts.mail.send_due", sending.send_due)],
    DeliveriesDue: [queued("deliveries.wake_sender", SENDER.wake, since=2)],
    FeedPurgeDue: [queued("eventfeed.purge", retention.purge, since=2)],
    dispatch.WebhooksDue: [queued(dispatch.HANDLER, dispatch.run, since=2)],
    webhooks.AttemptsExpired: [queued("webhooks.purge_attempts", webhooks.purge, since=2)],
    ImportDue: [queued("transfer.importing.run", importing.run, BULK)],
    UndoDue: [queued("transfer.undoing.run", undoing.run, BULK)],
    HistoryChanged: [inline("transfer.cache.refresh_history", transfer.cache.refresh_history)],
    ImportEnded: [queued("transfer.cleanup.clear_import", cleanup.clear_import, BULK)],
    ExportDue: [queued("transfer.exporting.run", exporting.run, BULK)],
    FileDiscarded: [queued("transfer.cleanup.remove_file", cleanup.remove_file, MEDIA)],
}

# Seconds between runs.
CHORES: relay.Chores = {
    relay.release_held_jobs: 2,
    leases.end_those_of_release_1: 4,
    regions.drop_backlogs: 10,
    terms.anchor_old_entries: 10,
    hashtags.queue_backfill: 15,
    refolding.queue: 15,
    horizon.publish: 0.5,
    idempotency.purge_expired: 10,
    revisions.purge_expired: 30,
    sending.call_for_worker: 1,
    deliveries.call_for_worker: 2,
    standing.end_suspensions: 2,
    lifetime.end_due: 5,
    publishing.queue_due: 2,
    deletion.sweep: 30,
    members.end_expired_tokens: 1,
    retention.queue_purge: 60,
    dispatch.queue: 0.5,
    webhooks.queue_purge: 60,
    stats.take: 5,
    evidence.expire: 60,
    trips.purge_expired: 60,
    expiry.purge_expired: 30,
    removal.discard_expired: 10,
    cleanup.end_overdue: 60,
    community.signups.records.erase_old_addresses: 600,
}
