import bz2
import gzip
import io
import lzma
import sys
import tarfile
import zipfile

import pyarrow as pa
import pytest

from jaxcure import InputError, read_table

TEXT, VALUES = b"a,b\n1,2\n3,4\n", [[1, 2], [3, 4]]


def zipped(content, names=("t.csv",)):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(content):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name in ("data/._t.csv", "data/t.csv"):
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


PACKERS = {
    "csv.gz": gzip.compress,
    "csv.bz2": bz2.compress,
    "csv.xz": lzma.compress,
    "csv.zst": lambda content: pa.compress(content, "zstd", asbytes=True),
    "zip": zipped,
    "tar.gz": tarred,
    "tgz": tarred,
}


@pytest.mark.parametrize("suffix", PACKERS)
def test_packed_text_whole_and_cut_short(read, suffix):
    packed = PACKERS[suffix](TEXT)
    assert read(packed, f"t.{suffix}").to_numpy().tolist() == VALUES
    with pytest.raises(InputError, match="cannot read"):
        read(packed[:-9], f"t.{suffix}")


def test_an_archive_that_cannot_be_used_says_why(read):
    with pytest.raises(InputError, match="holds 2 files"):
        read(zipped(TEXT, ["a.csv", "b.csv"]), "t.zip")
    locked = bytearray(zipped(TEXT))
    locked[locked.index(b"PK\1\2") + 8] |= 1
    with pytest.raises(InputError, match="password"):
        read(bytes(locked), "t.zip")


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT)))
    assert read_table("-").to_numpy().tolist() == VALUES


def test_text_under_a_workbooks_name(read):
    assert read(TEXT, "export.xls").to_numpy().tolist() == VALUES
