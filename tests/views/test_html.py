import shutil

import pytest

import mfproofs as mf

MARKUP = "</script></title><img src=x onerror=alert(1)><b>bold</b>"
OFFLINE = ["--disable-gpu", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


def picture():
    frames = [{"name": str(k), "data": [{"y": [0, k]}]} for k in (1, 2)]
    steps = [{"label": frame["name"], "method": "animate", "args": [[frame["name"]]]} for frame in frames]
    return {"data": [{"y": [0, 1], "name": MARKUP}], "layout": {"sliders": [{"steps": steps}]}, "frames": frames}


@pytest.fixture(scope="module")
def audit():
    paper = mf.Paper(MARKUP, about=MARKUP, let={"half": "x/2"}, assume="x > 0")
    first, second = paper.result(MARKUP, idea=MARKUP), paper.result("Lemma 2")
    first.erratum("slip", printed="half > sqrt(x**2)", corrected="half < sqrt(x**2)", about=MARKUP)
    first.claim(f"'\"{MARKUP}", MARKUP)
    drawn = picture()
    first.figure(MARKUP, lambda: drawn, caption=MARKUP)
    second.experiment("rate", MARKUP, lambda: mf.measure_rate("3/n", "O(1/n)"), rests_on="slip")
    second.argument("aside", MARKUP)
    return mf.check(paper, figures=True)


@pytest.fixture(scope="module")
def page(audit, tmp_path_factory):
    """The report, open in a browser. `page.troubles` has every error, dialog and request for another file."""
    api = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("needs Chromium")
    file = tmp_path_factory.mktemp("report") / "audit.html"
    file.write_text(audit.to_html(), encoding="utf-8")
    with (
        api.sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=OFFLINE) as browser,
    ):
        page = browser.new_page(viewport={"width": 400, "height": 800})
        page.set_default_timeout(60_000)
        page.troubles = troubles = []
        page.on("console", lambda message: message.type == "error" and troubles.append(message.text))
        page.on("request", lambda request: request.url != file.as_uri() and troubles.append(request.url))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("dialog", lambda dialog: troubles.append(dialog))
        page.goto(file.as_uri())
        page.locator("#rate").scroll_into_view_if_needed()
        page.wait_for_selector("#rate .point")
        yield page


def test_the_report_loads_with_no_error_and_no_request(page):
    assert page.troubles == []
    assert page.locator(".js-plotly-plot").count() == 2


def test_markup_is_shown_as_text(page):
    assert page.title() == page.inner_text("h1") == MARKUP
    assert page.locator("img").count() == 0


def test_mathematics_is_typeset_and_the_difference_marked(page):
    assert "\\" not in page.inner_text("#slip")
    assert page.locator("#slip .statement msqrt").count() == 2
    assert page.locator("#slip .changed").all_text_contents() == [">", "<"]


def test_nothing_overflows_a_phone(page):
    assert page.evaluate("document.documentElement.scrollWidth") == 400


def test_a_proof_unfolds(page):
    rule = page.locator("#slip .why").last
    assert not rule.is_visible()
    page.click("#slip .proof > summary")
    assert rule.is_visible()


def test_the_slider_moves_the_picture(page):
    rail = page.locator(".slider-rail-touch-rect")
    rail.click(position={"x": rail.bounding_box()["width"] - 5, "y": 5})
    page.wait_for_function("document.querySelector('.picture .plot').data[0].y[1] === 2")
    assert page.locator(".picture .main-svg").first.bounding_box()["height"] == 400


def test_a_definition_is_given_once_unless_another_step_has_a_variable_of_its_name():
    paper = mf.Paper("A paper", let={"h": "x/2"})
    result = paper.result("Lemma 1")
    result.claim("defined", "h + p == 5*x/2", let={"p": "2*x"})
    result.claim("free", "h + p == p + h")
    notation, defined, free = mf.check(paper).to_html().split("<article")
    assert (notation.count("<li><math>"), defined.count("<dt>where"), free.count("<dt>where")) == (1, 1, 0)


def test_the_map_traces_what_a_step_rests_on(page):
    page.hover(".chip[data-step=rate]")
    assert [chip.get_attribute("data-step") for chip in page.locator(".traced").all()] == ["slip", "rate"]


def test_a_notebook_gets_typeset_mathematics_and_no_markup(audit):
    for fragment in (audit._repr_html_(), mf.prove("x/2 < x", assume="x > 0")._repr_html_()):
        assert "<mfrac>" in fragment
        assert "<img" not in fragment
