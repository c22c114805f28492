import argparse
import multiprocessing
import os
from importlib import import_module
from pathlib import Path

import django

from twitter import preloading


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m twitter.web",
        description="Serve behind Twite's nginx, on sockets in the working folder's proxy/.",
    )
    parser.add_argument("--processes", type=int, required=True)
    parser.add_argument("--listeners", type=int, nargs="+", help="serve on these, without nginx")
    parser.add_argument("--loaded", type=Path, help="with --listeners: touched once Twite serves")
    args = parser.parse_args()
    if args.processes < 1:
        parser.error("--processes must be 1 or more")
    if bool(args.listeners) != bool(args.loaded):
        parser.error("--listeners and --loaded go together")
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "twitter.settings")
    django.setup()
    # Imported before the preloading, so that the processes share these too.
    mode = import_module("twitter.web.direct" if args.listeners else "twitter.web.proxied")
    preloading.for_requests()
    multiprocessing.set_start_method("fork", force=True)  # Not the default on macOS.
    if args.listeners:
        mode.serve(args.processes, args.listeners, args.loaded)
    else:
        mode.serve(args.processes)


if __name__ == "__main__":
    main()
