import re

from salscope.app import api
from salscope.app.reports.model_origins import origin_of
from salscope.model.predictors.catalog import SHIPPED


def test_the_report_covers_groups_answers_regions_flags_and_models(rated_study, tmp_path):
    for number in range(12):
        rated_study.set_fields(f"P{number}", {"clinic": "north" if number % 2 else "south"})
    api.annotate(
        rated_study,
        [api.Region(stimulus="b", name="<door>", shape="circle", points_deg=[(90, 0), (99, 0)])],
    )
    api.exclude(rated_study, api.trials_of(rated_study, "P0", "c"), "asleep")

    api.write_report(rated_study, tmp_path / "report.html", ["bms"])

    page = (tmp_path / "report.html").read_text("utf-8")
    rows = [re.findall(r">([^<>]+)</td>", line) for line in page.split("<tr>")]
    assert "By task, they were free (6), search (6)." in page
    assert "By age, they ranged from 20 to 31 (mean 25.5)." in page
    assert "clinic" not in page  # a private field
    assert ["task=search", "6", "17", "2"] in [row[:4] for row in rows]
    assert ["rating", "task=search", "3.5 (1.54 to 5.46)", "6", "17", "1.75 s"] in rows
    assert "They differed on a." in page
    assert "flagged 36 of 36 complete trials (frozen pose: 36), and 35 of these were kept" in page
    assert re.search("<text [^>]+>&lt;door&gt;</text>", page)
    assert page.count("<svg") == 2  # the region's map, and the difference on a
    assert page.count("predicted by bms") == 3
    assert "<b>bms.</b> It needs no training." in page


def test_the_methods_describe_the_design_and_scores_stand_for_items(study, tmp_path):
    api.use_design(study, "rating")
    study.save_settings(study.protocol.changed(seconds=1))
    api.record(study, "S1", "simulated", fast=True)
    api.write_report(study, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "the questionnaire sickness_before (16 items, from 0 to 3)" in page
    assert "Stimuli came in a random order" not in page
    questions = set(re.findall(r'<tr><td class="text">([^<]+)', page))
    assert {"rating", "sickness_after.total"} <= questions
    assert not {"consent", "sickness_after.nausea"} & questions


def test_a_shipped_model_says_how_it_was_trained():
    record = api.Run(SHIPPED["default"][0]).record
    assert f"from people on {len(record.training)} scenes" in origin_of("default")
