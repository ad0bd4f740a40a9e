from salscope.app.gui.pages.compare.method_dialog import COUNTED, MethodDialog


def test_compare_scores_only_what_is_new(window, qtbot, photo_study, tmp_path):
    commands = []
    window.shell.job_started.connect(lambda _, title: commands.append(title))
    window.open_study(photo_study.folder, "Compare")
    qtbot.waitUntil(lambda: "Compare" in window.pages)
    page = window.pages["Compare"]

    def scored(*models):
        qtbot.waitUntil(lambda: bool(page.summary) and not window.shell.jobs, timeout=60_000)
        assert [n for n, each in page.summary["models"].items() if each["is_model"]] == [*models]

    qtbot.waitUntil(lambda: bool(page.summary), timeout=60_000)
    (file := tmp_path / "mine.py").write_text("def model(pixels):\n    return pixels[..., 0]\n")
    commands.clear()
    page.choose(str(file))
    scored(str(file))
    assert page.scores.pairs.rows[0]["difference"] > 0.3
    assert "mine gave maps alone" in page.scores.scanpaths_tab.reason.text()
    page.choose(str(file))
    scored()
    page.choose(str(file))
    scored(str(file))
    assert commands == ["Scores of mine.py"]

    page.method_button.click()
    dialog = page.findChild(MethodDialog)
    dialog.way.setCurrentIndex(COUNTED)
    dialog.count.setValue(2)
    dialog.accept()
    scored(str(file))
    assert page.summary["prior_source"] == "the other folds"
    assert "video-plus" in page.on_offer()
