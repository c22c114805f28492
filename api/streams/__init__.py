"""The stream process's HTTP side. The views in `v1` and `mastodon` decide whom it admits."""
