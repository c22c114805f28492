"""What may be uploaded. docs/media.md states the same figures."""

from datetime import timedelta

# An avatar and a header together still fit the proxy's spool for a video.
MAX_IMAGE_BYTES = 100 * 2**20
MAX_IMAGE_PIXELS = 210_000_000  # A "200 MP" phone makes up to 16,384 x 12,288.
MAX_WEB_IMAGE_PIXELS = 70_000_000  # For WebP, AVIF and GIF, and each frame of an animation.
MAX_IMAGE_SIDE = 65_500  # The most that a JPEG can be written with.
MAX_ANIMATION_FRAMES = 1000
MAX_ANIMATION_PIXELS = 300_000_000  # In all its frames together.

MAX_VIDEO_BYTES = 200 * 2**20
MAX_VIDEO_PIXELS = 4096 * 2304
MAX_VIDEO_SECONDS = 140

MAX_ALT_TEXT = 1500
MAX_PER_TWEET = 4
MAX_IN_ALL_VERSIONS = 20

MAX_UNUSED = 100
MAX_UNUSED_VIDEOS = 10
UNUSED_LIFETIME = timedelta(hours=24)
# An upload that is not stored by then was cut short by a crash.
STORING_TIME = timedelta(minutes=10)

# How long the converter may take while a request waits, and in a worker.
UPLOAD_SECONDS = 30
TRANSCODE_SECONDS = 300
