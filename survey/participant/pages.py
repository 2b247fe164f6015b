"""A participant's pages. One address shows whichever they have reached; a GET changes nothing."""

import hashlib
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from survey.domain.study.wording import in_language
from survey.domain.trials import access, order
from survey.domain.trials.activity import total_activity
from survey.domain.trials.debrief import debrief
from survey.domain.trials.drafts import current_page
from survey.domain.trials.steps import consent_version
from survey.domain.trials.text import MAX_TEXT
from survey.models import Participant
from survey.participant import phrases
from survey.participant.api.serializers import QuestionSerializer
from survey.participant.rendering import message_page, participant_page, render_page, unknown_link
from survey.site.links import absolute_url

Step = Participant.Step


@participant_page("GET", "HEAD")
def home(request: HttpRequest, token: str) -> HttpResponse:
    participant = access.find_participant(token)
    if participant is None:
        return unknown_link(request)
    study, context = participant.study, _context(participant)
    if participant.step == Step.DONE:
        return render_page(request, "done", study, context | _thanks(participant))
    if reason := access.refusal(participant):
        title = _("You have withdrawn") if participant.withdrawn_at else _("The study is not open")
        return message_page(request, title, reason, study, context)
    if participant.step == Step.CONSENT:
        return render_page(request, "consent", study, context | _sheet(request, participant))
    if participant.step == Step.GAME:
        return render_page(request, "game", study, context | _game(participant))
    return render_page(request, "questionnaire", study, context | _questionnaire(participant))


@participant_page("GET", "HEAD")
def withdraw(request: HttpRequest, token: str) -> HttpResponse:
    participant = access.find_participant(token)
    if participant is None:
        return unknown_link(request)
    if participant.withdrawn_at:
        return redirect("participant:home", token)
    context = _context(participant) | {"can_withdraw": False}
    return render_page(request, "withdraw", participant.study, context)


def _context(participant: Participant) -> dict[str, Any]:
    return {
        "token": participant.token,
        "preview": participant.preview,
        "can_withdraw": participant.consented_at is not None,
        "rated": participant.rated_count,
        "games": participant.game_count,
        "settings": {
            "token": participant.token,
            # Keeps two people's unsent drafts apart in one browser, without storing a token there.
            "owner": hashlib.sha256(participant.token.encode()).hexdigest()[:16],
            "page": current_page(participant),
            "draft": participant.draft,
            "maxText": MAX_TEXT,
            "phrases": phrases.for_scripts(),
        },
    }


def _sheet(request: HttpRequest, participant: Participant) -> dict[str, Any]:
    study = participant.study
    games = order.games_per_participant(study)
    return {
        "information": in_language(study.information),
        "consent_text": in_language(study.consent_text),
        "ethics_approval": study.ethics_approval,
        "version": consent_version(study),
        "games": games,
        "duration": phrases.duration(games),
        "own_link": absolute_url(request.path, request),
    }


def _questionnaire(participant: Participant) -> dict[str, Any]:
    questions = participant.study.questions.filter(stage=participant.step)
    return {
        "stage": participant.step,
        "questions": QuestionSerializer(questions, many=True).data,
        "scales": phrases.strength_scales(),
    }


def _game(participant: Participant) -> dict[str, Any]:
    study = participant.study
    practice = (
        not (participant.practised or participant.rated_count)
        and order.practice_game(study) is not None
    )
    return {
        "practice": practice,
        "position": participant.rated_count + 1,
        "judged_side": study.judged_side,
        "remaining": phrases.duration(participant.game_count - participant.rated_count),
        "scores": phrases.scores(),
        "furthest_move": total_activity(participant)[1] or 0,
    }


def _thanks(participant: Participant) -> dict[str, Any]:
    study, reveals, scores = participant.study, debrief(participant), phrases.scores()
    return {
        "completion_url": "" if participant.preview else study.completion_url,
        "reveals": [(reveal, scores[reveal.score]) for reveal in reveals],
        "judged_side": study.judged_side,
        "right": sum(reveal.right is True for reveal in reveals),
        "decided": sum(reveal.right is not None for reveal in reveals),
        "debrief_later": not reveals and study.debrief == study.Debrief.AFTER_CLOSING,
    }
