"""report.html and the comparison pages, in headless Chromium."""

import json
import os
import shutil

import pytest

from harness import Job
from toolchain import CLONE_RANKS

webdriver = pytest.importorskip("selenium.webdriver")
HOSTILE = "</script><img src=x onerror=alert(1)><!-- \"'&"
TABLES = {"regions": ("regions",), "sites": ("mpi", "--by", "site"), "waits": ("waits",),
          "hotspots": ("hotspots",), "ranks": ("ranks",)}
READ_TABLE = """return [...document.querySelectorAll(`[data-table=${arguments[0]}] tbody tr`)].map(
    (row) => Object.fromEntries([...row.cells].map((c) => [c.dataset.column, c.dataset.value])))"""


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, path):
        self.address = path.as_uri()
        self.driver.get(self.address)

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def click(self, node):
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", node)
        node.click()

    def link(self, name):
        return next(node for node in self.all("[data-narrow]")
                    if node.get_attribute("data-narrow") == name)

    def rows(self, name):
        return self.driver.execute_script(READ_TABLE, name)

    def scope(self):
        return self.all("#scope option:checked")[0].get_attribute("textContent")

    def assert_table_equals(self, name, table):
        shown = self.rows(name)
        assert shown
        for cells, row in zip(shown, table.rows):
            for column in set(cells) & set(row):
                if isinstance(row[column], float):
                    assert float(cells[column]) == pytest.approx(row[column], rel=1e-4, abs=1e-9)
                else:
                    assert cells[column] == (None if row[column] is None else str(row[column]))

    def assert_quiet(self):
        assert self.driver.get_log("browser") == []
        events = [json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance")]
        assert {event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"
                and event["params"]["documentURL"] == self.address} == {self.address}
        assert not self.all("img")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not shutil.which("chromium") or not shutil.which("chromedriver"):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                 "disable-background-networking", "disable-component-update",
                 "window-size=1280,900", f"user-data-dir={tmp_path_factory.mktemp('chromium')}",
                 *["no-sandbox"] * (os.geteuid() == 0)):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    driver = webdriver.Chrome(service=webdriver.chrome.service.Service(
        shutil.which("chromedriver")), options=options)
    yield driver
    driver.quit()


@pytest.fixture(scope="module")
def merged(build, tmp_path_factory):
    job = Job(tmp_path_factory.mktemp("page"))
    program = build("traced.c", name="<img src=x onerror=alert(2)>")
    job.profile("--trace", program, HOSTILE, ranks=2)
    job.report("merge", job.results)
    job.region = job.view("regions").one(name=HOSTILE)["region"]
    return job


@pytest.fixture
def page(browser):
    page = Page(browser)
    yield page
    page.assert_quiet()


@pytest.fixture
def report(page, merged):
    page.open(merged.only_run() / "report.html")
    return page


def test_figures_equal_the_views(report, merged):
    for name, view in TABLES.items():
        report.assert_table_equals(name, merged.view(*view))
    summary = merged.summary()
    figures = report.all("#summary [data-column]")
    assert len(figures) >= 8
    for node in figures:
        assert float(node.get_attribute("data-value")) == pytest.approx(
            summary[node.get_attribute("data-column")], rel=1e-4)
    assert [node.get_attribute("textContent") for node in report.all(".findings p")] == [
        row["text"] for row in merged.view("findings").rows]


def test_names_stay_text(report, merged):
    assert report.link(f"region {merged.region}").text == HOSTILE
    assert "<img src=x onerror=alert(2)>" in report.all("h1")[0].text
    events = json.loads(merged.report("export", merged.results, "--format", "perfetto").out)
    assert HOSTILE in {event["name"] for event in events["traceEvents"]}


def test_a_region_narrows_the_page(report, merged):
    report.click(report.link(f"region {merged.region}"))
    assert report.scope() == f"Region {merged.region}"
    report.assert_table_equals("hotspots", merged.view("hotspots", "--region", merged.region))
    assert "No MPI call" in report.all("#mpi")[0].text
    report.click(report.link("region (all)"))
    assert report.scope() == "Whole job"


def test_a_rank_narrows_the_page_by_key_and_by_heat_map(report, merged):
    report.link("rank 1").send_keys("\n")
    assert report.driver.switch_to.active_element.get_attribute("data-narrow") == "rank 1"
    report.assert_table_equals("sites", merged.view("mpi", "--by", "site", "--ranks", 1))
    (heat,) = report.all("#heat")
    report.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", heat)
    webdriver.ActionChains(report.driver).move_to_element_with_offset(
        heat, -heat.size["width"] // 4, -heat.size["height"] // 3).click().perform()
    assert report.scope() == "Rank 0"


def test_sorting(report):
    report.click(report.all("[data-table=sites] th[data-column=calls] button")[0])
    calls = [int(row["calls"]) for row in report.rows("sites")]
    assert calls == sorted(calls, reverse=True) and len(set(calls)) > 1


def test_the_flame_graph_zooms_and_searches(report):
    def main():
        return next(node for node in report.all(".flame button") if node.text == "main")

    report.click(main())
    assert main().size["width"] == report.all(".flame button")[0].size["width"]
    report.all("#hotspots input")[0].send_keys("MAIN")
    assert main() in report.all(".flame .match")


def test_the_timeline_zooms(report):
    (timeline,) = report.all("#timeline canvas")
    before = timeline.get_attribute("data-span")
    report.click(report.all("#timeline .tools button")[0])
    assert timeline.get_attribute("data-span") != before


def test_light_and_dark(report):
    before = report.all("body")[0].value_of_css_property("background-color")
    report.all("#theme")[0].click()
    assert report.all("body")[0].value_of_css_property("background-color") != before


def test_an_empty_section_says_why(page, job):
    job.profile("--collect", "counting", "true")
    job.report("html", job.results, "-o", "page.html")
    page.open(job.folder / "page.html")
    for section in ("mpi", "waits", "hotspots", "timeline", "threads"):
        assert page.all(f"#{section} .reason"), section
    assert "--trace" in page.all("#timeline")[0].text


def test_binning_keeps_the_busiest_rank(page, merged, job):
    job.run(CLONE_RANKS, merged.only_run(), 1000, "clones", 0.5)
    job.report("merge", "clones")
    page.open(job.folder / "clones/report.html")
    assert int(page.rows("ranks")[0]["rank"]) == job.view("imbalance", path="clones").rows[0][
        "slowest_rank"]


def test_comparison_pages(page, merged, build, job):
    job.profile(build("traced.c"), HOSTILE, ranks=1)
    for command in ("diff", "scaling"):
        job.report(command, job.results, merged.results, "-o", f"{command}.html")
        page.open(job.folder / f"{command}.html")
        assert page.all("canvas, .bar") and HOSTILE.split("/")[1] in page.all("main")[0].text
    page.assert_table_equals("scaling", job.view("scaling", merged.results))


def test_a_users_own_page_is_left(job):
    job.profile("true")
    mine = job.only_run() / "report.html"
    mine.write_text("<html>mine</html>")
    assert "was left" in job.report("merge", job.results).err
    assert mine.read_text() == "<html>mine</html>"
