"""The lesson in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.browser.checks import overflowing, violations


@pytest.mark.parametrize(
    "step",
    ["", "/measures?measure=f1", "/threshold", "/prevalence", "/exercises?seed=4B&recall=60&f1=49"],
)
def test_each_step_fits_any_width_and_passes_axe(opened, step):
    page = opened(f"learn{step}", locale="fr-FR")
    assert violations(page) == []
    assert overflowing(page) == {}


def test_the_threshold_follows_the_pointer_and_the_keys(opened):
    page = opened("learn/threshold")
    box = page.locator("#scores").bounding_box()
    middle = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + box["width"] / 2, middle)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.6 * box["width"], middle, steps=5)
    page.mouse.up()
    # At the mean of the positives, half are found.
    expect(page.locator("#answer")).to_contain_text("200 / (200 + 200)")
    expect(page.locator("#roc circle")).to_have_attribute("cy", "100.0")
    page.keyboard.press("Home")
    expect(page.locator("#answer")).to_contain_text("400 / (400 + 0)")
    expect(page.locator("#threshold")).to_be_focused()
    assert "threshold=0" in page.url


def test_a_measure_is_chosen_and_counts_are_typed_by_keyboard(opened):
    page = opened("learn/measures", viewport={"width": 375, "height": 700})
    page.locator("#measure-recall").press("ArrowRight")
    expect(page.locator("td.fp")).to_have_css("outline-style", "dashed")
    expect(page.locator("td.fn")).to_have_css("outline-style", "none")
    page.keyboard.press("Tab")
    page.keyboard.type("90")
    expect(page.locator("#answer")).to_contain_text("90 / (90 + 210) = 30.0%")
    page.get_by_role("button", name="Français").click()
    expect(page.locator("#answer")).to_contain_text("Précision = VP / (VP + FP) = 90 / (90 + 210)")


def test_the_other_sliders_are_live(opened):
    page = opened("learn")
    page.locator("#cost").press("End")
    expect(page.locator(".best")).to_contain_text("Nervous")
    page = opened("learn/prevalence")
    page.locator("[type=range]").press("Home")
    expect(page.locator("#answer")).to_contain_text("At a prevalence of 0.1%")


def test_without_a_script_a_button_sends_the_form(opened):
    page = opened("learn/threshold", java_script_enabled=False)
    page.locator("#threshold").press("Home")
    page.get_by_role("button", name="Work it out").click()
    expect(page.locator("#answer")).to_contain_text("400 / (400 + 0)")


def test_an_exercise_is_marked_on_enter(opened):
    page = opened("learn/exercises?seed=4B")
    page.fill("#recall", "54/142")
    page.press("#recall", "Enter")
    expect(page.locator("#recall-mark")).to_contain_text("another measure: precision")
    expect(page.locator("#questions")).to_be_focused()
