"""Everything that follows from each event, and what the relay does by the clock."""

from django.conf import settings

import accounts.cache
import transfer.cache
import tweets.cache
import tweets.erasure
from accounts import deletion, housekeeping, mail, pictures, standing
from accounts.events import (
    AccountDeleted,
    ConnectionsErased,
    Followed,
    MailDue,
    RelationshipChanged,
    StandingChanged,
    TokenRevoked,
    Unfollowed,
    UserChanged,
)
from attachments import public_copies, removal, transcoding
from attachments.events import AttachmentsDiscarded, CopiesDue, TweetMediaChanged, VideoUploaded
from moderation import evidence, notices, readings
from moderation.events import EvidenceExpired, ReportsDismissed
from notifications import handlers as notify
from outbox.relay import Chores
from outbox.subscriptions import CDN, EVENTS, FANOUT, MEDIA, SEARCH, inline, queued
from search.indexing import index_tweet
from timelines import celebrities, fanout, horizon, markers
from timelines.celebrities import AuthorRising
from transfer import cleanup, exporting, importing, undoing
from transfer.events import (
    ExportDue,
    FileDiscarded,
    HistoryChanged,
    ImportDue,
    ImportEnded,
    UndoDue,
)
from tweets import idempotency, withdrawal
from tweets.events import BookmarksChanged, LikeChanged, TweetDeleted, TweetModerated, TweetPosted

# A site that lacks an engine needs no worker for its queue.
_INDEX = SEARCH if settings.OPENSEARCH_URL else EVENTS
_COPIES = CDN if public_copies.are_kept() else EVENTS

SUBSCRIPTIONS = {
    TweetPosted: [
        inline(tweets.cache.refresh_tweet),
        inline(fanout.deliver_to_author),
        queued(fanout.deliver_to_followers, FANOUT),
        queued(index_tweet, _INDEX),
        queued(notify.tweet_posted),
    ],
    TweetDeleted: [
        inline(tweets.cache.refresh_tweet),
        queued(notify.tweet_deleted),
        queued(index_tweet, _INDEX),
    ],
    TweetModerated: [inline(tweets.cache.refresh_tweet), queued(withdrawal.review_tweet, _COPIES)],
    LikeChanged: [inline(tweets.cache.refresh_like), queued(notify.like_changed)],
    BookmarksChanged: [inline(tweets.cache.refresh_bookmarks)],
    VideoUploaded: [queued(transcoding.transcode, MEDIA)],
    TweetMediaChanged: [inline(tweets.cache.refresh_media)],
    AttachmentsDiscarded: [queued(removal.remove_files, MEDIA)],
    CopiesDue: [queued(withdrawal.review_uploads, _COPIES)],
    StandingChanged: [queued(withdrawal.review_account, _COPIES)],
    Followed: [
        inline(fanout.drop_home_window),
        inline(accounts.cache.refresh_relationship),
        queued(celebrities.review_followed),
        queued(notify.relationship_changed),
    ],
    Unfollowed: [
        inline(accounts.cache.refresh_relationship),
        queued(celebrities.review_followed),
        queued(notify.relationship_changed),
    ],
    RelationshipChanged: [
        inline(accounts.cache.refresh_relationship),
        queued(notify.relationship_changed),
    ],
    AuthorRising: [queued(celebrities.tell_followers_to_merge, FANOUT)],
    UserChanged: [inline(accounts.cache.refresh_user)],
    TokenRevoked: [inline(accounts.cache.forget_token)],
    AccountDeleted: [
        inline(accounts.cache.refresh_user),
        queued(deletion.erase_account, FANOUT),
        queued(tweets.erasure.erase_activity, FANOUT),
        queued(markers.erase),
        queued(pictures.erase_uploads),
        queued(cleanup.erase_account, MEDIA),
    ],
    ConnectionsErased: [inline(accounts.cache.forget_connected)],
    ReportsDismissed: [queued(notices.tell_reporters, FANOUT)],
    EvidenceExpired: [queued(evidence.remove_files, MEDIA)],
    MailDue: [queued(mail.send_due)],
    ImportDue: [queued(importing.run, MEDIA)],
    UndoDue: [queued(undoing.run, MEDIA)],
    HistoryChanged: [inline(transfer.cache.refresh_history)],
    ImportEnded: [queued(cleanup.clear_import, MEDIA)],
    ExportDue: [queued(exporting.run, MEDIA)],
    FileDiscarded: [queued(cleanup.remove_file, MEDIA)],
}

# Seconds between runs.
CHORES: Chores = {
    horizon.publish: 0.5,
    idempotency.purge_expired: 10,
    mail.call_for_worker: 1,
    standing.end_suspensions: 2,
    deletion.sweep: 30,
    readings.take: 5,
    evidence.expire: 60,
    housekeeping.purge_expired: 30,
    removal.discard_expired: 10,
    cleanup.end_overdue: 60,
}
