"""Keys that come faster than the screen is redrawn, and tables used from the keyboard."""

from playwright.sync_api import expect

FOCUSED_ROW = "document.activeElement.closest('tr').cells[0].textContent"


def gene_names(tab):
    return tab.widget("genes").locator("tbody td:first-child").all_text_contents()


def test_no_quick_key_press_on_a_slider_is_lost(tab):
    slider = tab.go("Rules").widget("alpha").get_by_role("slider")
    for pause in range(0, 100, 5):
        slider.press("ArrowLeft")
        tab.page.wait_for_timeout(pause)
    assert "At α = 0.80" in tab.settle().text
    assert slider.input_value() == "0.8"


def test_arrow_keys_walk_the_genes_and_the_card_follows(tab):
    names = gene_names(tab.go("Rules").slide_to_start("alpha"))
    tab.widget("genes").locator("[aria-selected=true]").press("Home")
    for pause in range(0, 100, 5):
        tab.page.keyboard.press("ArrowDown")
        tab.page.wait_for_timeout(pause)
    tab.settle()
    chosen = tab.widget("genes").locator("[aria-selected=true]")
    assert tab.page.evaluate(FOCUSED_ROW) == chosen.locator("td").first.text_content() == names[20]
    expect(chosen).to_be_in_viewport()
    expect(tab.widget("rule-card")).to_contain_text(names[20])


def test_a_long_table_grows_on_request_and_sorts_all_its_rows(tab):
    first = gene_names(tab.go("Rules").slide_to_start("alpha"))
    longer = gene_names(tab.click("more"))
    assert longer[: len(first)] == first != longer
    tab.widget("genes").locator("th button").first.click()
    ordered = gene_names(tab.settle())
    assert ordered != longer
    assert ordered[:-1] == sorted(ordered[:-1], key=str.casefold)


def test_a_download_follows_the_screen_though_its_button_is_not_sent_again(tab):
    tab.go("Rules").slide("alpha", -4)
    few = tab.download("genes-download")[1]
    many = tab.slide("alpha", -6).download("genes-download")[1]
    assert few.count(b"\n") == 4
    assert many.count(b"\n") == len(gene_names(tab)) + 1 > 4
