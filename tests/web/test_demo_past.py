from app.weather.times import DAY
from tests.support.clock import at
from tests.support.histories import NOW


def test_the_demo_trains_before_its_past_and_each_issue_reads_only_what_had_arrived(served):
    issues = served.get("/forecast/sim-valley/issues").json()["issue_time"]
    assert (at(issues[0]), at(issues[-1]), len(issues)) == (NOW, NOW - 6 * DAY, 4)
    assert served.get("/forecast/all-sites/issues").json()["issue_time"] == issues
    assert max(at(each["window_end"]) for each in served.get("/models").json()) <= at(issues[-1])
    for issue in issues:
        forecast = served.get("/forecast/sim-valley", params={"as_of": issue}).json()
        assert forecast["variables"]["temperature"]["tier"] == "trained"
        assert 0 < at(issue) - at(forecast["inputs"]["last_observation"]) < DAY / 24
        assert max(map(at, forecast["inputs"]["runs"].values())) < at(issue)
