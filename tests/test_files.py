import os

import pytest

from jaxcure.files import check_writable, write_atomically


@pytest.mark.skipif(os.name != "posix", reason="makes a named pipe")
def test_a_pipe_is_written_to_and_stays_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    check_writable(pipe)
    write_atomically(pipe, b"page")
    assert (os.read(reader, 10), pipe.is_fifo()) == (b"page", True)
    os.close(reader)
