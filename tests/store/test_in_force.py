from dataclasses import replace

from app.service.managing import delete_site
from app.store import sites
from app.store.in_force import in_force
from app.weather.times import HOUR
from tests.support.histories import SITE, history, run
from tests.support.monitoring import issue_at
from tests.support.stores import load_and_issue


def test_one_query_answers_each_reader_at_its_own_time(service):
    load_and_issue(service, *(history(run(temperature=10), site=replace(SITE, id=each)) for each in ("a", "7", "gone")))
    first = service.clock.now()
    with service.database.writing() as connection:
        sites.issue_at(connection, "a", first + HOUR)
    issue_at(service, "a", [first + HOUR])
    delete_site(service, "gone")
    strangers = ["gone", "unknown", 'é"\\', "\0", "\ud800"]
    questions = [(["a"], first - 1), (["a", "7", *strangers], first), ([], first), (["a", "7"], 2**40)]
    with service.database.reading() as connection:
        answers = in_force(connection, questions)
    assert [{site: each.issue_time for site, each in answer.items()} for answer in answers] == [
        {"a": None},
        {"a": first, "7": first},
        {},
        {"a": first + HOUR, "7": first},
    ]
    assert answers[1]["a"].packed != answers[3]["a"].packed
