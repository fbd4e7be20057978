"""Writes a PNG of coloured squares to standard output. No two rows or columns are alike, so a
flipped or turned texture shows."""

import struct
import sys
import zlib

SIDE: int = 128
SQUARE: int = 16


def chunk(tag: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + tag + data + struct.pack(">I", zlib.crc32(tag + data))


def pixel(x: int, y: int) -> bytes:
    column, row = x // SQUARE, y // SQUARE
    if (column + row) % 2:
        return bytes((235, 230, 215))
    return bytes((40 + 28 * column, 70, 236 - 28 * row))


def main() -> None:
    rows = b"".join(b"\0" + b"".join(pixel(x, y) for x in range(SIDE)) for y in range(SIDE))
    sys.stdout.buffer.write(
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", SIDE, SIDE, 8, 2, 0, 0, 0))
        + chunk(b"IDAT", zlib.compress(rows))
        + chunk(b"IEND", b"")
    )


if __name__ == "__main__":
    main()
