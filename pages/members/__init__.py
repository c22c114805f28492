"""Reading and posting as a member."""
