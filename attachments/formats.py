"""Recognising a file by its first bytes. Its name and declared type are never consulted."""

HEAD_BYTES = 64
ACCEPTED = "JPEG, PNG, WebP, GIF, AVIF, HEIC, MP4, MOV or WebM"
# As FFmpeg names their demuxers. The other formats are named as in Pillow.
VIDEO = ("mov", "matroska")

_SIGNATURES = {
    b"\xff\xd8\xff": "JPEG",
    b"\x89PNG\r\n\x1a\n": "PNG",
    b"GIF87a": "GIF",
    b"GIF89a": "GIF",
    b"\x1a\x45\xdf\xa3": "matroska",
}
_AVIF_BRANDS = {b"avif", b"avis"}
_HEIF_BRANDS = {b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1"}
_OLD_QUICKTIME_BOXES = {b"moov", b"mdat", b"wide", b"free", b"skip"}


def recognise(head: bytes) -> str | None:
    for signature, name in _SIGNATURES.items():
        if head.startswith(signature):
            return name
    if head[:4] == b"RIFF" and head[8:12] == b"WEBP":
        return "WEBP"
    if head[4:8] == b"ftyp":
        box = head[: int.from_bytes(head[:4])]
        brands = {box[at : at + 4] for at in range(8, len(box), 4)}
        return "AVIF" if brands & _AVIF_BRANDS else "HEIF" if brands & _HEIF_BRANDS else "mov"
    return "mov" if head[4:8] in _OLD_QUICKTIME_BOXES else None
