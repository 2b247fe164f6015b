"""The page behind a study's open link."""

import re
from datetime import timedelta

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt

from survey.domain.errors import ConflictError
from survey.domain.study.wording import in_language
from survey.domain.trials import access, joining, order
from survey.limits import SIGN_UPS
from survey.models import Participant, Study
from survey.models.study import new_token
from survey.participant import phrases
from survey.participant.rendering import message_page, participant_page, render_page, unknown_link

RESUME_COOKIE = "resume"
RESUME_FOR = timedelta(days=90)
# A placeholder that Prolific did not fill in must not turn everyone into one person.
PROLIFIC_ID = re.compile(r"[A-Za-z0-9_-]{1,200}")


class JoinForm(forms.Form):
    group = forms.CharField()
    form_id = forms.CharField(required=False, max_length=64)
    remember = forms.BooleanField(required=False)


# Anyone may send this form, so a forged one gains nothing; and it works without cookies.
@csrf_exempt
@participant_page("GET", "HEAD", "POST")
def join(request: HttpRequest, token: str) -> HttpResponse:
    studies = Study.objects.filter(open_link_enabled=True)
    study = studies.filter(open_token=token).first() if access.TOKEN.fullmatch(token) else None
    if study is None:
        return unknown_link(request)
    earlier = _began_here(request, study)
    if earlier and "resume" in request.POST:
        return redirect("participant:home", earlier.token)
    if reason := access.study_refusal(study):
        context = {"began_here": earlier is not None}
        return message_page(request, _("The study is not open"), reason, study, context)
    if request.method != "POST":
        return _form_page(request, study, earlier)
    form = JoinForm(request.POST)
    group = study.groups.filter(key=form.cleaned_data["group"]).first() if form.is_valid() else None
    if group is None:
        return _form_page(request, study, earlier, status=400)
    if not SIGN_UPS.allow(request, study.slug):
        message = _("Many people have just signed up from your network. Please try in an hour.")
        return message_page(request, _("Please try again later"), message, study, status=429)
    try:
        participant = joining.join(
            study, group, form.cleaned_data["form_id"] or new_token(), _prolific_id(request)
        )
    except ConflictError as error:
        return message_page(request, _("The study is not open"), str(error), study)
    response = redirect("participant:home", participant.token)
    if form.cleaned_data["remember"] and not participant.revoked:
        response.set_cookie(
            RESUME_COOKIE,
            participant.token,
            max_age=RESUME_FOR,
            path=request.path,
            secure=request.is_secure(),
            httponly=True,
            samesite="Lax",
        )
    else:
        response.delete_cookie(RESUME_COOKIE, path=request.path)
    return response


def _form_page(
    request: HttpRequest, study: Study, earlier: Participant | None, status: int = 200
) -> HttpResponse:
    games = order.games_per_participant(study)
    context = {
        "groups": [(group.key, in_language(group.label)) for group in study.groups.all()],
        "games": games,
        "duration": phrases.duration(games),
        "form_id": new_token(),
        "began_here": earlier is not None,
        "group_missing": status == 400,
    }
    return render_page(request, "join", study, context, status)


def _began_here(request: HttpRequest, study: Study) -> Participant | None:
    """Whoever asked this browser to remember them. They are offered, never assumed."""
    earlier = access.find_participant(request.COOKIES.get(RESUME_COOKIE, ""))
    if earlier is None or earlier.study_id != study.pk or earlier.withdrawn_at:
        return None
    return earlier if earlier.external_id == _prolific_id(request) else None


def _prolific_id(request: HttpRequest) -> str:
    text = request.GET.get("PROLIFIC_PID", "").strip()
    return text if PROLIFIC_ID.fullmatch(text) else ""
