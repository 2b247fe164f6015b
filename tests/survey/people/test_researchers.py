from survey.domain.people.researchers import add_researcher
from survey.domain.study.lifecycle import create_study


def test_only_the_first_account_gets_the_studies_that_commands_made(db):
    early = create_study("early", "Early", None)
    first, _password = add_researcher("first")
    create_study("later", "Later", None)
    second, _password = add_researcher("second")

    assert (list(first.studies.all()), list(second.studies.all())) == ([early], [])
