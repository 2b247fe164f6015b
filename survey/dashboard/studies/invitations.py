"""Making personal links, and the open one."""

import io
from typing import Any

from django import forms
from django.contrib import messages
from django.core.validators import URLValidator
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from survey.dashboard.access import owner_action, owner_view
from survey.dashboard.studies.links import link_of, open_link_of
from survey.dashboard.studies.submitting import posted, refusal_shown_on
from survey.domain.people import recruiting, roster
from survey.domain.study import log
from survey.domain.study.wording import in_language
from survey.models import LogEntry, Participant, RaterGroup, Study
from survey.table_writing import csv_chunks

LARGEST_ROSTER_MB = 5


class GroupField(forms.ModelChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__(
            RaterGroup.objects.none(), to_field_name="key", label=_("Group"), **options
        )

    def label_from_instance(self, obj: RaterGroup) -> str:
        return in_language(obj.label)


class FormWithGroup(forms.Form):
    def __init__(self, study: Study, **options: Any) -> None:
        super().__init__(**options)
        field = self.fields["group"]
        assert isinstance(field, GroupField)
        field.queryset = study.groups.all()


class InviteForm(FormWithGroup):
    group = GroupField(empty_label=None)
    name = forms.CharField(
        label=_("Name"),
        required=False,
        max_length=roster.LONGEST_NAME,
        help_text=_("Optional, and for your eyes only: it is in no export or archive."),
    )
    count = forms.IntegerField(
        label=_("Number of links"), initial=1, min_value=1, max_value=recruiting.MOST_INVITATIONS
    )


class RosterForm(FormWithGroup):
    prefix = "roster"

    file = forms.FileField(
        label=_("Roster"),
        help_text=_("CSV or xlsx, with the columns “name” (or “email”, or both) and “group”."),
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx"}),
    )
    group = GroupField(
        required=False,
        empty_label=_("As the roster says"),
        help_text=_("Choose one if the roster has no column for the group."),
    )

    def clean_file(self) -> Any:
        if self.cleaned_data["file"].size > LARGEST_ROSTER_MB * 2**20:
            raise forms.ValidationError(_("A roster may be at most %d MB.") % LARGEST_ROSTER_MB)
        return self.cleaned_data["file"]


class OpenLinkForm(forms.Form):
    open_link_enabled = forms.BooleanField(
        label=_("Let anyone with the open link take part"), required=False
    )
    completion_url = forms.URLField(
        label=_("Completion URL"),
        required=False,
        max_length=500,
        assume_scheme="https",
        validators=[URLValidator(["http", "https"])],
        help_text=_("Where participants go after the last page, such as Prolific's address."),
    )


@owner_view
def invite(request: HttpRequest, study: Study) -> HttpResponse:
    form = InviteForm(study, **posted(request, "invite"))
    if form.is_valid():
        with refusal_shown_on(form):
            typed = form.cleaned_data
            invitations = [recruiting.Invitation(typed["group"], typed["name"])] * typed["count"]
            return _invited(request, study, recruiting.invite(study, invitations, request.user))
    roster_form = RosterForm(study, **posted(request, "roster"))
    if roster_form.is_valid():
        with refusal_shown_on(roster_form):
            file, group = roster_form.cleaned_data["file"], roster_form.cleaned_data["group"]
            result = roster.invite_roster(study, file.read(), file.name, group, request.user)
            if known := len(result.known):
                text = ngettext(
                    "%d person had a link already.", "%d people had a link already.", known
                )
                messages.info(request, text % known)
            return _invited(request, study, result.invited)
    context = {"study": study, "form": form, "roster_form": roster_form}
    return render(request, "dashboard/studies/invite.html", context)


def _invited(request: HttpRequest, study: Study, invited: list[Participant]) -> HttpResponse:
    made = ngettext("%d link was made.", "%d links were made.", len(invited))
    messages.success(request, made % len(invited))
    if len(invited) == 1:
        return redirect("dashboard:participant", study.slug, invited[0].number)
    return redirect("dashboard:participants", study.slug)


@owner_action
def links(request: HttpRequest, study: Study) -> FileResponse:
    """The working links as CSV, for a mail merge."""
    rows = [
        (each.label, each.invitation_name, each.group.key, link)
        for each in recruiting.participants_of(study).select_related("group").defer("draft")
        if (link := link_of(each, request))
    ]
    content = io.BytesIO(b"".join(csv_chunks(("participant", "name", "group", "link"), rows)))
    log.record(study, request.user, LogEntry.Action.EXPORTED, "personal links")
    return FileResponse(content, as_attachment=True, filename=f"{study.slug}-links.csv")


@owner_view
def open_link(request: HttpRequest, study: Study) -> HttpResponse:
    initial = {name: getattr(study, name) for name in OpenLinkForm.base_fields}
    form = OpenLinkForm(initial=initial, **posted(request))
    if form.is_valid():
        with refusal_shown_on(form):
            enabled, url = (form.cleaned_data[name] for name in initial)
            recruiting.set_open_link(study, enabled, url, request.user)
            messages.success(request, _("The settings were saved."))
            return redirect(request.path)
    link = open_link_of(study, request)
    context = {
        "study": study,
        "form": form,
        "link": link,
        "prolific_link": link + "?PROLIFIC_PID={{%PROLIFIC_PID%}}",
    }
    return render(request, "dashboard/studies/open_link.html", context)


@owner_action
def reissue(request: HttpRequest, study: Study) -> HttpResponse:
    recruiting.reissue_open_link(study, request.user)
    messages.success(request, _("Here is the new link. The old one no longer works."))
    return redirect("dashboard:open_link", study.slug)
