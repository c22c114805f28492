"""The moderators' site at /admin/. Its pages only read: each change is a call to a service."""

from accounts.models import Invite, User
from blocklist.models import BlockedTerm
from community.models import Announcement, HiddenTag, Rule, SignUpBlock, SiteSettings, StaffPick
from moderation import models
from moderation.admin import block_lists, history, signups, targets
from moderation.admin.community import curation, sign_up_blocks, site_settings
from moderation.admin.site import Site
from outbox.models import Job
from tweets.models import Tweet

site = Site()

site.register(models.Case, targets.Queue)
site.register(models.Appeal, history.Appeals)
site.register(models.Applicant, signups.Applicants)
site.register(User, targets.Accounts)
site.register(Tweet, targets.Tweets)
site.register(Invite, signups.Invites)
site.register(BlockedTerm, block_lists.BlockLists)
site.register(SignUpBlock, sign_up_blocks.SignUpBlocks)
site.register(SiteSettings, site_settings.Settings)
site.register(Rule, site_settings.Rules)
site.register(Announcement, site_settings.Announcements)
site.register(StaffPick, curation.StaffPicks)
site.register(HiddenTag, curation.Trends)
site.register(models.Action, history.Actions)
site.register(models.AuditEntry, history.AuditLog)
site.register(Job, history.ParkedJobs)
