"""What an account has chosen about its reading: lists, followed hashtags, filters and the like."""
