"""Files that have the name of data, and are something else."""

import io
import struct
import zipfile

import pytest

import fourfold as ff
from tests.documents import COUNTS, PAIRS

ROWS = "id,truth,pred\n" + "".join(f"{at},{t},{p}\n" for at, (t, p) in enumerate(PAIRS))
LFS = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 1234\n"
KINDS = {
    LFS: "Git LFS pointer",
    "/annex/objects/SHA256E-s12--ab.csv\n": "git-annex pointer",
    "outs:\n- md5: 0a1b\n  size: 12\n  path: a.csv\n": "kept by DVC",
    '\n\n<!DOCTYPE html>\n<html lang="en"><body>Sign in, please</body></html>': "web page",
    "404: Not Found": "server's error",
    "[InternetShortcut]\r\nURL=x\r\n": "shortcut",
    "\0\x05\x16\x07\0\x02\0\0Mac OS X": "macOS",
}


@pytest.mark.parametrize("extension", ["csv", "csv.gz", "parquet", "xlsx", "json", "npz", "sav"])
def test_each_is_named_whatever_its_extension(write, extension):
    for content, words in KINDS.items():
        with pytest.raises(ff.InputError, match=words) as refused:
            ff.evaluate(data=write(content, f"a.{extension}"))
        assert refused.value.code == "unreadable_file"


@pytest.mark.parametrize("is_large", [False, True])
def test_a_pointer_in_a_join(write, treat_as_large, is_large):
    treat_as_large(is_large)
    with pytest.raises(ff.InputError, match=r'b\.parquet" is a Git LFS'):
        ff.evaluate(data=write(ROWS), truth_file=write(LFS, "b.parquet"), id="id")


def test_a_pointer_on_standard_input(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(LFS.encode())))
    assert "standard input is a Git LFS" in cli("evaluate", "-").err


def test_data_that_were_never_fetched(write, tmp_path):
    write("outs:\n", "a.csv.dvc")
    with pytest.raises(ff.InputError, match="dvc pull"):
        ff.evaluate(data=tmp_path / "a.csv")
    (tmp_path / "b.csv").symlink_to(".git/annex/objects/x")
    with pytest.raises(ff.InputError, match="git annex get"):
        ff.evaluate(data=tmp_path / "b.csv")


def test_a_lock_file_is_told_from_data_under_such_a_name(write):
    with pytest.raises(ff.InputError, match="lock file"):
        ff.evaluate(data=write(b"\x03Ann".ljust(165), "~$book.xlsx"))
    assert ff.evaluate(data=write(ROWS, "~$book.csv")).counts == COUNTS
    with pytest.raises(ff.InputError, match="no column"):
        ff.evaluate("y", data=write(ROWS, "~$book.csv"))


def _container(name, content):
    """An OLE file of one stream, by [MS-CFB]: a header, the FAT, a directory and 8 sectors."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF

    def entry(title, kind, child, start, size):
        encoded = f"{title}\0".encode("utf-16le")
        return struct.pack(
            "<64sHBB3I36xIQ", encoded, len(encoded), kind, 1, free, free, child, start, size
        )

    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x10I", 0x3E, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, end, 0, end, 0, 0
    )
    table = struct.pack("<10I", 0xFFFFFFFD, end, *range(3, 10), end)
    directory = entry("Root Entry", 5, 1, end, 0) + entry(name, 2, free, 2, 4096)
    parts = header.ljust(512, b"\xff"), table.ljust(512, b"\xff"), directory.ljust(512, b"\0")
    return b"".join(parts) + content.ljust(4096, b"\0")


def _encrypted_ods():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("content.xml", bytes(range(256)))
        archive.writestr(
            "META-INF/manifest.xml",
            "<m:manifest><m:file-entry><m:encryption-data/></m:file-entry></m:manifest>",
        )
    return content.getvalue()


# [MS-XLS]: BOF, FilePass with XOR obfuscation, and EOF.
_FILE_PASS = struct.pack("<4H12x5H2H", 0x809, 16, 0x600, 5, 0x2F, 6, 0, 1, 1, 0x0A, 0)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (_container("EncryptedPackage", b""), "a.xlsx"),
        (_container("EncryptedPackage", b""), "a.csv"),
        (_container("Workbook", _FILE_PASS), "a.xls"),
        (_encrypted_ods(), "a.ods"),
    ],
    ids=["xlsx", "csv", "xls", "ods"],
)
def test_a_workbook_with_a_password(write, content, name):
    with pytest.raises(ff.InputError, match="encrypted with a password"):
        ff.evaluate(data=write(content, name))


def test_another_document_has_no_password(write):
    with pytest.raises(ff.InputError, match="damaged"):
        ff.evaluate(data=write(_container("WordDocument", b""), "a.xlsx"))
