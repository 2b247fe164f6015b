"""The two questionnaires, and the questions that come with each game."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from survey.dashboard.access import owner_action, owner_view
from survey.dashboard.studies.question_form import QuestionForm
from survey.dashboard.studies.submitting import locking, posted, refusal_shown_on
from survey.domain.study import design
from survey.models import Question, Study


@owner_view
def listing(request: HttpRequest, study: Study) -> HttpResponse:
    questions = list(study.questions.all())
    stages = [
        (stage, label, [question for question in questions if question.stage == stage])
        for stage, label in Question.Stage.choices
    ]
    context = {"study": study, "stages": stages}
    return render(request, "dashboard/studies/design_questions.html", context)


@owner_view
@locking
def edit(request: HttpRequest, study: Study, pk: int | None = None) -> HttpResponse:
    if pk is None:
        stage = request.GET.get("stage", Question.Stage.PRE)
        kind = Question.Kind.SCALE if stage == Question.Stage.TRIAL else Question.Kind.TEXT
        question = Question(stage=stage, kind=kind)
    elif request.method == "POST":
        # If somebody has deleted it meanwhile, what was typed makes a new one.
        question = study.questions.filter(pk=pk).first() or Question()
    else:
        question = get_object_or_404(study.questions, pk=pk)
    form = QuestionForm(question, **posted(request))
    if form.is_valid():
        with refusal_shown_on(form):
            design.save_question(study, form.edited_question(), request.user)
            messages.success(request, _("The question was saved."))
            return redirect("dashboard:design_questions", study.slug)
    context = {"study": study, "form": form, "question": question}
    return render(request, "dashboard/studies/design_question.html", context)


@owner_action
def move(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    question = get_object_or_404(study.questions, pk=pk)
    design.move_question(question, -1 if "up" in request.POST else 1, request.user)
    return redirect("dashboard:design_questions", study.slug)


@owner_action
def delete(request: HttpRequest, study: Study, pk: int) -> HttpResponse:
    design.delete_question(get_object_or_404(study.questions, pk=pk), request.user)
    messages.success(request, _("The question was deleted."))
    return redirect("dashboard:design_questions", study.slug)
