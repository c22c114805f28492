"""The moderators' site at /admin/. Its pages only read: each change is a call to a service."""

from accounts.models import Invite, User
from blocklist.models import BlockedTerm
from moderation import models
from moderation.admin import block_lists, history, signups, targets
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
site.register(models.Action, history.Actions)
site.register(models.AuditEntry, history.AuditLog)
site.register(Job, history.ParkedJobs)
