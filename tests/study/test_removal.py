import shutil

import pytest

from salscope.app import api
from salscope.model.training.depth_study import write_twin_study


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in found}


def test_the_command_keeps_the_only_copy(study, salscope, tmp_path):
    shutil.rmtree(tmp_path / "images")
    content = study.stimuli()[1].path.read_bytes()
    assert "Removed 1 stimulus" in salscope("remove", study.folder, "b").stderr
    assert [each.name for each in study.stimuli()] == ["a", "c"]
    assert list(files_in(study.folder / "removed").values()) == [content]
    assert api.add_images(study, study.folder / "removed") == ["b"]


def test_restoring_brings_back_the_split_and_the_annotations(study):
    api.annotate(study, tags := [api.Tag(stimulus=name, text="wrong") for name in "cab"])
    before, files = study.stimuli(), files_in(study.folder / "stimuli")
    removal = api.remove_stimuli(study, "a", "b")
    assert api.annotations(study, api.Tag) == tags[:1]
    api.restore_stimuli(study, removal)
    assert (study.stimuli(), api.annotations(study, api.Tag)) == (before, tags)
    assert files_in(study.folder / "stimuli") == files


@pytest.mark.parametrize(
    ("names", "reason"),
    [("ba", "trials of a"), ("bx", "no stimulus x"), ("abc", "needs a stimulus")],
)
def test_a_refusal_changes_nothing(study, add_path, names, reason):
    add_path(study, "p", "a", (0, 0, 0), (1, 0, 0))
    before = study.stimuli(), files_in(study.folder / "stimuli")
    with pytest.raises(api.SalScopeError, match=reason):
        api.remove_stimuli(study, *names)
    assert (study.stimuli(), files_in(study.folder / "stimuli")) == before


def test_restoring_overwrites_no_file(study):
    removal = api.remove_stimuli(study, "a", "b")
    (study.folder / "stimuli" / "b.png").write_text("mine")
    with pytest.raises(api.SalScopeError, match=r"another b\.png"):
        api.restore_stimuli(study, removal)
    assert (study.folder / "stimuli" / "b.png").read_text() == "mine"
    assert sorted(path.name for path in removal.folder.iterdir()) == ["a.png", "b.png"]


def test_a_clip_leaves_with_its_depth(study, tmp_path):
    write_twin_study(tmp_path / "twins", "near", clips=2, viewers=1, seconds=1)
    files = files_in(study.folder / "stimuli")
    names = api.add_images(study, tmp_path / "twins" / "stimuli")
    removal = api.remove_stimuli(study, *names)
    assert files_in(study.folder / "stimuli") == files
    api.restore_stimuli(study, removal)
    assert [each.medium.has_depth for each in study.stimuli() if each.name in names] == [True] * 2
