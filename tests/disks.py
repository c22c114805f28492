"""Small disks of a test's own, to fill or to cut the power of. They need root."""

import errno
import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest


@contextmanager
def mounted(folder, *arguments):
    if os.geteuid() != 0:
        pytest.skip("Only root can mount a disk.")
    folder.mkdir()
    mount = subprocess.run(["mount", *arguments, folder], capture_output=True, text=True)
    if mount.returncode:
        pytest.skip(f"Cannot mount a disk here: {mount.stderr.strip()}")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def in_memory(folder, megabytes):
    return mounted(folder, "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs")


@contextmanager
def on_an_image(folder, megabytes):
    """ext4 that writes nothing to its image for minutes, unless it is asked to."""
    if not shutil.which("mkfs.ext4"):
        pytest.skip("mkfs.ext4 is not installed.")
    image = folder.with_suffix(".img")
    with image.open("wb") as file:
        file.truncate(megabytes * 2**20)
    subprocess.run(["mkfs.ext4", "-q", "-m", "0", "-b", "4096", image], check=True)
    try:
        with mounted(folder, "-o", "loop,commit=300,noauto_da_alloc", image):
            yield folder
    finally:
        image.unlink()


@contextmanager
def after_a_power_cut(folder):
    """What a disk from `on_an_image` would hold: its image, without what the kernel has cached."""
    copy = shutil.copyfile(folder.with_suffix(".img"), folder.with_name("cut.img"))
    try:
        with mounted(folder.with_name("cut"), "-o", "loop", copy) as survivor:
            yield survivor
    finally:
        copy.unlink()
        folder.with_name("cut").rmdir()


def fill(folder):
    """Take every free block, and return the file that has them."""
    assert folder.is_mount()
    assert shutil.disk_usage(folder).total <= 2**30
    filler = folder / "filler"
    with filler.open("ab", buffering=0) as file:
        for size in (2**20, 1024):
            try:
                while True:
                    file.write(bytes(size))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
    return filler
