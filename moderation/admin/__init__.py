"""The moderators' site at /admin/. Its pages only read: each change is a call to a service."""

from accounts.models import Invite, User
from moderation import models
from moderation.admin import door, records, rules, targets
from moderation.admin.site import Site
from outbox.models import Job
from tweets.models import BlockedTerm, Tweet

site = Site()

site.register(models.Case, targets.Queue)
site.register(models.Appeal, records.Appeals)
site.register(models.Applicant, door.Applicants)
site.register(User, targets.Accounts)
site.register(Tweet, targets.Tweets)
site.register(Invite, door.Invites)
site.register(BlockedTerm, rules.BlockLists)
site.register(models.Action, records.Actions)
site.register(models.AuditEntry, records.AuditLog)
site.register(Job, records.ParkedJobs)
