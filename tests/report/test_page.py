"""The page, driven in a browser as its readers would."""

import re
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from selenium.webdriver import Keys

from rtk import api
from rtk.report import page
from tests.report.browser import chromium
from tests.support import column

HOSTILE = "</script><script>document.body.id='ran'</script><img src=x onerror=\"document.body.id='ran'\">{{script}}"
LONG = "救援队抵达石桥镇。" * 40 + "\n\n帐篷已经运到。" + "余震不断。" * 40


def story(event, time, title, **more):
    return {"event": event, "time": time, "title": title} | more


STORIES = [
    story(1, "2026-04-29 09:00", "灾区学校复课", url="https://news.example/a?b=1", source="青岚日报"),
    story(1, "2026-04-27T00:10:00Z", "青岚县发生地震", text=LONG, url=" JavaScript:alert(1)"),
    story(1, "2026-04-28", "青岚县地震救援", text="<p>第一段</p><p>第二段&nbsp;完</p>", url="data:text/html,x"),
    story(1, "2026-04-28 12:00", "青岚县地震 ice on the road", duplicate_of="elsewhere"),
    story(1, "1970-01-01", "青岚县地震回顾"),
    story(2, "2026-04-29 10:00", "Police close the New York road"),
    story(2, "2026-04-29 11:00", "York has a new road for ＧＤＰ"),
    story(2, "2026-04-29 23:30", "An iceberg, a road and GDP"),
    story(HOSTILE, "2026-04-26 08:00", HOSTILE, text=HOSTILE + "!", source=HOSTILE, url=f"http://a.example/{HOSTILE}"),
    *(story(number, "2026-04-26 09:00", f"快讯 {number}") for number in range(10, 130)),
    {"op": "merge", "events": [2, 7]},
]


def written(path, records, **options):
    return list(api.report(records, html=path, **options))


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "page.html"
    written(path, STORIES)
    return path


@pytest.fixture(scope="module")
def one_browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def browser(one_browser):
    yield one_browser
    assert one_browser.errors() == []


def test_it_is_one_file_and_the_same_each_time(report):
    written("again.html", STORIES)
    html = report.read_text()
    assert Path("again.html").read_text() == html and "default-src 'none'" in html
    assert html.count("</script>") == 3 and not re.search(r"<(img|link|script src)|alert\(1\)", html)


def test_only_the_longest_texts_are_cut_to_fit(monkeypatch):
    monkeypatch.setattr(page, "MOST_CHARACTERS", 100)
    assert [page.text_limit(lengths) for lengths in ([], [10, 90], [10, 500, 60])] == [100, 100, 45]


def test_articles_have_order_zones_links_and_text(browser, report):
    browser.open(report, "#event=1")
    assert browser.each(".when") == [
        "1970-01-01 Doubtful date",
        "2026-04-27 08:10 UTC+8",
        "2026-04-28",
        "2026-04-28 12:00 UTC+8",
        "2026-04-29 09:00 UTC+8",
    ]
    assert browser.each(".story a", "node.href") == ["https://news.example/a?b=1"]
    _, long, marked_up, repost, linked = browser.each(".story")
    assert "青岚日报" in linked and "Repost" in repost and "第一段\n\n第二段" in marked_up and "帐篷" not in long
    browser.one("summary").click()
    browser.until("document.querySelector('details p')")
    assert browser.each("details p") == LONG.split("\n\n")
    browser.one("#turn").click()
    assert browser.each(".when")[0] == "2026-04-29 09:00 UTC+8"


def test_users_text_stays_text(browser, report):
    browser.open(report)
    browser.search("<img")
    browser.one(".event").click()
    assert browser.each("h2, h3, .story p") == [HOSTILE, HOSTILE, HOSTILE + "!"]
    assert browser.value("[document.body.id, document.images.length]") == ["", 0]


def test_searching(browser, report):
    browser.open(report)
    found = {
        "ice": ["ice"],
        "ICE*": ["ice", "ice"],
        "ｐｏｌｉｃｅ": ["Police"],
        "gdp york": ["York", "ＧＤＰ"],
        '"new york"': ["New York"],
        "“new road”": ["new road"],
        "(": [],
    }
    for query, marks in found.items():
        browser.search(query)
        assert browser.each("mark") == marks, query
    browser.search("帐篷")
    browser.one(".event").click()
    assert browser.each(".excerpt mark") == ["帐篷"]


def test_a_row_counts_and_sorts_by_what_it_opens_to(browser, report):
    browser.open(report, "#q=road")
    assert browser.events() == ["2", "1"] and browser.each(".count") == ["3", "1\nof 5"]
    browser.one("[data-event='1']").click()
    assert len(browser.each(".story")) == 1 and browser.each("article b") == ["1 of 5 articles"]
    browser.one("#whole").click()
    assert len(browser.each(".story")) == 5


@pytest.mark.parametrize(
    ("options", "address"),
    [
        ({"since": "1d"}, "#period=1d"),
        ({"since": "2026-04-28", "until": "2026-04-28"}, "#from=2026-04-28&to=2026-04-28"),
        ({"since": "2026-04-28"}, "#from=2026-04-28"),
    ],
)
def test_a_period_is_what_the_command_makes_of_it(browser, report, options, address):
    lines = written("period.html", STORIES, sort="growth", **options)
    growth = [f"{'▲' if line['growth'] > 0 else '▼'} {abs(line['growth'])}" if line["growth"] else "" for line in lines]
    badges = [("New" if line["new"] else "") + text for line, text in zip(lines, growth)]
    for path, hash in [(report, f"{address}&sort=growth"), ("period.html", "")]:
        browser.open(path, hash)
        assert browser.events() == [str(line["event"]) for line in lines]
        assert browser.each(".count b") == [str(line["recent"]) for line in lines]
        assert (
            browser.each(".event h2", "[...node.querySelectorAll('.badge')].map(b => b.innerText).join('')") == badges
        )
    assert browser.each(".headline") == column(lines, "headline")


def test_the_period_controls(browser, report):
    browser.open(report)
    browser.choose("#period", "1d")
    assert browser.each(".headline")[1] == "灾区学校复课" and "地震" not in browser.each(".words")[1]
    browser.choose("#period", "days")
    assert browser.each(".day input", "node.value") == ["2026-04-28", "2026-04-29"]
    browser.one("#from").send_keys(Keys.ARROW_RIGHT, Keys.ARROW_UP)
    assert "from=2026-04-29" in browser.driver.current_url and browser.each(".count b") == ["3", "1"]


def test_scrolling_and_going_back(browser, report):
    browser.open(report)
    browser.one("#more").click()
    browser.value("document.querySelector('[data-event=\"80\"]').scrollIntoView({block: 'center'})")
    place = browser.value("scrollY")
    browser.one("[data-event='80']").click()
    assert browser.value("[scrollY, location.hash]") == [0, "#event=80"]
    browser.driver.back()
    assert browser.value("[scrollY, document.activeElement.dataset.event]") == [place, "80"] and place > 2000
    browser.choose("#order", "latest")
    assert browser.value("scrollY") == 0
    browser.value("scrollTo(0, 900)")
    browser.search("快讯")
    assert browser.value("scrollY") == 0
    for values, first in [(["", "latest"], "2"), (["", "size"], "1")]:
        browser.driver.back()
        assert browser.each("#search, #order", "node.value") == values and browser.events()[0] == first


def test_addresses(browser, report):
    browser.open(report, "#event=1&q=第一段")  # Only the texts have it, and they are unpacked later.
    assert browser.each(".story h3") == ["青岚县地震救援"]
    browser.open(report, "#event=1&q=救援")
    assert len(browser.each(".story")) == 2
    browser.open(report, "#event=7")
    assert len(browser.each(".story")) == 3
    browser.open(report, "#event=999&sort=constructor&from=x&period=%&lang=toString")
    assert "no event 999" in browser.one(".empty").text


def test_by_keyboard_alone(browser, report):
    browser.open(report)
    browser.press("/")
    browser.press("地震", Keys.ENTER)
    for _ in ("period", "order", "first event"):
        browser.press(Keys.TAB)
    browser.press(Keys.ENTER)
    assert browser.value("document.activeElement.tagName") == "H2" and len(browser.each(".story")) == 4
    browser.press(Keys.SHIFT, Keys.TAB)
    browser.press(Keys.ENTER)
    browser.until("document.activeElement.dataset.event === '1'")


def contrast(*colours):
    def luminance(colour):
        shares = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
        linear = [share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    darker, lighter = sorted(map(luminance, colours))
    return lighter / darker


@pytest.mark.parametrize(
    ("language", "title", "dark"), [("zh-TW,en", "事件简报", False), ("de,en", "Event briefing", True)]
)
def test_on_a_phone_in_each_language(browser, report, language, title, dark):
    for address in ("#event=1", "#from=2026-04-26"):
        browser.open(report, address, language, width=340, dark=dark)
        assert browser.one("h1").text == title
        assert browser.value("document.documentElement.scrollWidth <= document.documentElement.clientWidth")
    labels = browser.each("figure .axis span")
    assert (labels[0], labels[-1]) == ("04-26 08:00", "04-29 23:30")
    (ground,) = browser.each("figure", "getComputedStyle(node).backgroundColor")
    assert contrast(browser.each(".facts", "getComputedStyle(node).color")[0], ground) > 6
    browser.one("#language").click()
    assert browser.one("h1").text != title


def test_pages_with_little_in_them(browser, monkeypatch, caplog):
    written("empty.html", [])
    browser.open("empty.html")
    assert browser.one(".empty").text == "This report has no events."
    monkeypatch.setattr(page, "MOST_CHARACTERS", 20)
    written("untimed.html", [{"event": 1, "tokens": ["地震"]}, {"event": 1, "tokens": [], "title": "题", "text": LONG}])
    browser.open("untimed.html", "#event=1&q=地震&period=1d&sort=growth")
    assert browser.each(".when") == ["record 1", "record 2"] and not browser.one("#period").is_displayed()
    assert "does not hold the rest" in browser.each(".story")[1] and "20 characters of 1 article" in caplog.text


def test_many_articles_make_few_elements(browser):
    start = datetime(2026, 1, 1)
    many = (story(n % 4000, str(start + timedelta(minutes=n)), f"第 {n} 条", weights={}) for n in range(5000))
    written("many.html", many)
    browser.open("many.html")
    assert browser.one("#status").text == "4,000 events, 5,000 articles"
    assert browser.value("document.querySelectorAll('*').length") < 2000
    browser.search("4999")
    assert browser.events() == ["999"]
