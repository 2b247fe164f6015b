"""Bytes to text, telling the encoding from the content."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain

from engine.files.errors import LimitError, NoTextError, UnreadableFileError
from engine.files.limits import MAX_LINE_BYTES

# EUC-JP goes before cp932: its bytes often pass for cp932's narrow kana, and seldom the reverse.
_JAPANESE_ENCODINGS = ("utf-8", "euc_jp", "cp932")
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
# ASCII, geometric shapes and symbols, and wide digits: common in text, and rare by accident.
_TELLTALE = re.compile("[\\n -~▲△☗☖１-９]")
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19]")


def decode_text(data: bytes, name: str = "") -> str:
    """A user's text file, without its BOM and with LF for every line ending.

    Reads UTF-8, UTF-16, cp932, EUC-JP and Windows-1252. Anything else raises `InputError`.
    """
    wide = _wide_encoding(data)
    text = _decoded(data, wide) if wide else _decoded_narrow(data)
    if text is None:
        cause = "the text is not in UTF-8, UTF-16, Shift_JIS or EUC-JP; save it as UTF-8"
        raise UnreadableFileError(cause, source=name)
    return _with_line_feeds(text).lstrip("\ufeff")


def decode_lines(blocks: Iterator[bytes]) -> Iterator[str]:
    """The lines of a stream. A damaged character becomes U+FFFD, and costs only its line."""
    first = next(blocks, b"")
    blocks = chain([first], blocks)
    if wide := _wide_encoding(first):
        blocks = (text.encode() for text in codecs.iterdecode(blocks, wide, "replace"))
    elif len(_BINARY.findall(first[:1024].rstrip(b"\0").decode("latin-1"))) > 8:
        raise NoTextError("this is not a text file")
    return chain.from_iterable(map(_lines_of, _whole_lines(blocks)))


def _whole_lines(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Cut blocks at line ends, which are never part of a character in these encodings."""
    rest = b""
    for block in blocks:
        rest += block
        # A final CR stays behind, since its LF may be in the next block.
        end = (rest.rfind(b"\n") + 1) or (rest.rfind(b"\r", 0, -1) + 1)
        if end:
            yield rest[:end]
            rest = rest[end:]
        if len(rest) > MAX_LINE_BYTES:
            raise LimitError(f"a line is longer than the limit of {MAX_LINE_BYTES:,} bytes")
    if rest:
        yield rest


def _lines_of(block: bytes) -> list[str]:
    text = _decoded_narrow(block)
    if text is None:
        text = _salvaged(block)
    # Files that were joined keep their BOMs, DOS's end-of-file marks and their padding.
    text = text.replace("\ufeff", "").replace("\x1a", "").replace("\0", "")
    return _with_line_feeds(text).removesuffix("\n").split("\n")


def _salvaged(block: bytes) -> str:
    """Decode line by line: a name was cut inside a character, or unlike files were joined."""
    usual = min(_JAPANESE_ENCODINGS, key=lambda name: block.decode(name, "replace").count("\ufffd"))
    return "".join(
        _decoded(line, "utf-8") or _decoded(line, usual) or _damaged(line, usual)
        for line in block.splitlines(keepends=True)
    )


def _damaged(line: bytes, usual: str) -> str:
    # Only a line of some length shows that it is in another encoding, and not just broken.
    other = _decoded(line, "cp932")
    if other and re.search("[：▲△]|手数|まで|投了|[１-９][一二三四五六七八九]|同", other):
        return other
    return line.decode(usual, "replace")


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    # Without a BOM, UTF-16 shows by giving characters that no narrow text would give.
    sample = data[:4096].rstrip(b"\0") + b"\0"
    score, encoding = max(
        (len(_TELLTALE.findall(sample.decode(name, "ignore"))), name)
        for name in ("utf-16-le", "utf-16-be")
    )
    return encoding if score > max(1, len(sample) / 40) else None


def _decoded_narrow(data: bytes) -> str | None:
    if (text := _decoded(data, "utf-8")) is not None:
        return text
    if data.startswith(codecs.BOM_UTF8):
        return None
    text = _decoded(data, "euc_jp") or _decoded(data, "cp932")
    return _decoded(data, "cp1252") or text if _is_western(data, text) else text


def _is_western(data: bytes, as_japanese: str | None) -> bool:
    """Accented letters stand alone among ASCII letters, and Japanese ones come in runs."""
    if as_japanese is None:
        return not re.search(rb"[\x80-\xff]{3}|[\x81-\x9f].[\x81-\x9f]", data)
    in_words = re.search(r"[a-z][^\x00-\x7f]|[^\x00-\x7f][a-z]", as_japanese)
    in_runs = re.search(r"[^\x00-\x7f]{2}|[ぁ-ヿ]", as_japanese)
    # Of the bytes that start Japanese characters, Western text has only its quotes and dashes.
    return bool(in_words and not in_runs and not re.search(rb"[\x81-\x90\x98-\x9f]", data))


def _decoded(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return None


def _with_line_feeds(text: str) -> str:
    # CR CR LF is what a Windows program makes of text that already had CR LF.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
