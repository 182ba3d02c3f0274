"""Cohort and Rules in a real browser."""

import csv
import io

import numpy as np

CLASSES = ("![a](b)", "<b>:material/a:$")
GENE = "HLA-A*02 __x__ <i>"


def awkward_csv():
    values = np.random.default_rng(0).normal(8, 1, size=(14, 20)).round(2)
    values[::2, 0] += 9
    text = io.StringIO()
    header = ["sample", "class", GENE, *(f"G{gene}" for gene in range(19))]
    rows = ([f'=1+{row}"><u>', CLASSES[row % 2], *own] for row, own in enumerate(values))
    csv.writer(text).writerows([header, *rows])
    return text.getvalue().encode()


def test_moving_alpha_and_choosing_a_gene_carry_through_to_the_sheet_and_the_projector(tab):
    tab.go("Rules").slide("alpha", -5)
    assert "At α = 0.95, 3 genes tell ALL from AML" in tab.text
    assert tab.page.locator(".alpha-curve .here").text_content() == "3"
    assert tab.page.locator(".heat-map .side div").count() == 3
    tab.widget("genes").get_by_text("CST3").click()
    assert "If CST3 is above 1419.5" in tab.settle().text
    assert tab.download("genes-download")[1].count(b"\n") == 4
    tab.open_tab("Rule sheet")
    assert b"If Zyxin is above 994" in tab.download("rule-sheet")[1]
    tab.click("Show on a projector").page.keyboard.press("ArrowLeft")
    assert "If Zyxin is above 994" in tab.settle().text
    assert not tab.page.get_by_test_id("stHeader").is_visible()
    tab.page.keyboard.press("Escape")
    assert tab.settle().widget("alpha").is_visible()
    tab.assert_no_error()


def test_an_upload_outlasts_a_reload_and_its_text_stays_text(tab):
    tab.open_tab("Upload your own")
    tab.upload("matrix-files", {"__a__.csv": awkward_csv()}).reload()
    assert "__a__.csv" in tab.text
    tab.click("Use this cohort")
    assert tab.page.locator(".class-bars span").all_inner_texts() == list(CLASSES)
    tab.go("Rules")
    assert f"If {GENE} is above" in tab.text
    assert tab.page.locator(".heat-map .side").inner_text() == GENE
    assert tab.page.locator(".heat-map i").first.get_attribute("title").startswith('=1+0"><u>')
    assert {GENE, *CLASSES} <= set(tab.page.locator(".sketch text").all_text_contents())
    tab.widget("RulesView-zoom").get_by_text("Zoom").click()
    assert tab.settle().page.locator(".ytick text").all_text_contents() == list(CLASSES)
    tab.assert_no_error()
