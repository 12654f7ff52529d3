import sys
from pathlib import Path

import pytest

from notespan.files import content_digest, occupied, walk, writing


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_walk_passes_over_hidden_files_and_links_back_up(tmp_path):
    for name in ("a.txt", ".DS_Store", "~$open.xlsx"):
        (tmp_path / name).touch()
    (tmp_path / "loop").symlink_to(tmp_path)
    assert list(walk(tmp_path)) == [tmp_path / "a.txt"]


def test_looking_at_a_folder_does_not_change_it(tmp_path):
    before = content_digest(tmp_path)
    for name in (".DS_Store", "Thumbs.db", "desktop.ini"):
        (tmp_path / name).touch()
    assert (occupied(tmp_path), content_digest(tmp_path)) == (False, before)


def test_a_file_that_windows_has_open_is_waited_for_and_then_named(tmp_path, monkeypatch):
    refusals, replace = [1, 1], Path.replace

    def as_on_windows(source, target):
        if refusals and refusals.pop():
            raise PermissionError
        replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr("notespan.files._WAITS_FOR_A_FILE", (0, 0, 0))
    with writing(tmp_path / "a.csv") as file:
        file.write("old")
    refusals += [1, 1, 1]
    with pytest.raises(PermissionError, match=r"Close it.*a\.csv"), writing(tmp_path / "a.csv") as file:
        file.write("new")
    assert [it.read_text() for it in tmp_path.iterdir()] == ["old"]
