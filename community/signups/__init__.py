"""Checks against spam at sign-up, and the record that moderators see of one."""
