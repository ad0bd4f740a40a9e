import pytest

from salscope.app import api
from salscope.app.cli.selection import selection_flags


def people(*numbers):
    return {f"P{number}" for number in numbers}


@pytest.mark.parametrize(
    ("texts", "members", "trials"),
    [
        (["task=search"], people(*range(6)), 18),
        (["rating>=7"], people(6, 7, 8), 9),
        (["mood.calm=3"], people(3, 7, 11), 9),
        (["rating < 2"], people(0, 9), 6),
        (["task=free and rating<=2"], people(9, 10), 6),
        (["rating>8 and light=night"], people(8), 2),
        (["P1,P2 and light=day"], people(1, 2), 2),
        (["P1, P2", "age>30"], people(1, 2, 11), 9),
    ],
)
def test_a_group_is_the_trials_that_its_text_describes(rated_study, texts, members, trials):
    group = api.find_group(rated_study, *texts)
    assert (set(group), len(group.trials)) == (members, trials)


def test_others_are_the_remaining_trials_even_of_the_same_people(rated_study):
    first = api.find_group(rated_study, "light=day")
    others = api.find_group(rated_study, "others", first=first)
    assert others.trials == api.find_group(rated_study, "light=night").trials
    flags = selection_flags(api.Selection(first, others))
    assert flags == ["--participants=light=day", "--minus=others"]


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("task=hunt", "task=search"),
        ("tusk=search", "rating.* task"),
        ("rating>=high", "rating=1"),
        ("P1,P99", "P99"),
        ("task=search and age>30", "task=search and age>30"),
    ],
)
def test_a_group_of_nobody_is_refused(rated_study, text, hint):
    with pytest.raises(api.SalScopeError, match=hint):
        api.find_group(rated_study, text)


def test_an_answer_selects_trials_for_maps_regions_and_findings(rated_study):
    selection = api.Selection(api.find_group(rated_study, "rating>=7 and light=night"))
    scenes = api.scenes_of(rated_study)
    assert [len(selection.of(scene).traces()) for scene in scenes] == [0, 3, 3]
