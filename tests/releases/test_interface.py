"""What a release offered to scripts is still there. docs/interface.md lists it."""

from inspect import Parameter, signature

import pytest
import typer
from django.core.management import load_command_class
from django.urls import resolve

from engine import records
from engine.cli import build_app

ROUTES = {
    "/api/v1/progress": {"get"},
    "/api/v1/consent": {"put"},
    "/api/v1/questionnaires/pre": {"get", "put"},
    "/api/v1/questionnaires/post": {"get", "put"},
    "/api/v1/games/1": {"get"},
    "/api/v1/games/1/rating": {"put"},
    "/api/v1/withdrawal": {"put"},
}


def test_the_sites_commands_keep_their_flags(facts):
    for name, flags in facts["interface"]["site"].items():
        actions = load_command_class("survey", name).create_parser("", name)._actions
        assert set(flags) <= {f for each in actions for f in each.option_strings or [each.dest]}
        demanded = {(each.option_strings or [each.dest])[0] for each in actions if each.required}
        assert demanded <= set(flags), name


def test_the_engines_commands_keep_their_flags(facts):
    commands = typer.main.get_command(build_app()).commands
    for name, flags in facts["interface"]["engine"].items():
        parameters = commands[name].params
        assert set(flags) <= {f for each in parameters for f in each.opts + each.secondary_opts}
        assert {each.opts[0] for each in parameters if each.required} <= set(flags), name


def test_python_names_keep_their_arguments_in_order(facts):
    for name, released in facts["interface"]["python"].items():
        parameters = list(signature(getattr(records, name)).parameters.values())
        assert [each.name for each in parameters[: len(released)]] == released
        assert all(each.default is not Parameter.empty for each in parameters[len(released) :])


def test_a_record_error_keeps_its_attributes():
    with pytest.raises(records.RecordError) as raised:
        list(records.read_bytes(b"PI\n+\n+7776FU\n-7776FU\n", "game.csa"))
    error = raised.value
    assert (error.source, error.line, error.reason) == ("game.csa", 4, "illegal move")
    assert error.cause in str(error)


@pytest.mark.parametrize("route", ROUTES)
def test_the_apis_routes_keep_their_methods(route):
    assert ROUTES[route] <= set(dir(resolve(route).func.view_class))


@pytest.mark.parametrize("link", ["/p/abc/", "/join/abc/", "/code/abc/"])
def test_links_that_were_handed_out_still_lead_somewhere(link):
    assert resolve(link).kwargs == {"token": "abc"}
