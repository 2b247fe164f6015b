"""Watching and steering background jobs."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from survey.dashboard.access import owner_action, owner_view, redirect_back
from survey.dashboard.games.browsing import correct_in, filter_url, for_table
from survey.dashboard.paging import paginate
from survey.domain.games import pool, programs, selection
from survey.domain.games.importing import MOST_LISTED
from survey.domain.jobs import queue
from survey.models import Job, Study


@owner_view
@require_safe
def job_list(request: HttpRequest, study: Study) -> HttpResponse:
    page = paginate(request, study.jobs.defer("result"), per_page=25)
    return render(request, "dashboard/games/jobs.html", {"study": study, "page": page})


@owner_view
@require_safe
def job_page(request: HttpRequest, study: Study, job_id: int) -> HttpResponse:
    job = get_object_or_404(study.jobs, pk=job_id)
    if job.kind == Job.Kind.LIKENESS and job.state == Job.State.DONE:
        return redirect("dashboard:likeness_report", study.slug, job.pk)
    if job.kind == Job.Kind.CALIBRATE and job.state == Job.State.DONE:
        return redirect("dashboard:games_calibrate", study.slug)
    context = {
        "study": study,
        "job": job,
        "page": paginate(request, for_table(selection.added_by(job)), per_page=20),
        "can_resume": queue.can_resume(job),
    }
    if job.kind in (Job.Kind.IMPORT, Job.Kind.BUILD) and not job.active:
        added, suitable = selection.added_by(job), pool.suitable_filter(study)
        context |= {
            "programs": programs.players_in(added, programs=True)[:MOST_LISTED],
            "people": programs.players_in(added, programs=False)[:MOST_LISTED],
            "choosing_url": (added & suitable.games(study)).exists()
            and filter_url(study, suitable),
        }
    return render(request, "dashboard/games/job.html", context)


@owner_view
@require_safe
def progress(request: HttpRequest, study: Study, job_id: int) -> HttpResponse:
    """The fragment that a page polls for. No content means that the job has ended."""
    job = get_object_or_404(study.jobs.defer("result"), pk=job_id)
    if not job.active:
        return HttpResponse(status=204)
    context = {"job": job, "no_worker": queue.worker_seems_absent()}
    return render(request, "dashboard/games/_progress.html", context)


@owner_action
def cancel(request: HttpRequest, study: Study, job_id: int) -> HttpResponse:
    queue.cancel(get_object_or_404(study.jobs, pk=job_id))
    return redirect_back(request, study)


@owner_action
def resume(request: HttpRequest, study: Study, job_id: int) -> HttpResponse:
    queue.resume(get_object_or_404(study.jobs, pk=job_id))
    return redirect("dashboard:job", study.slug, job_id)


@owner_action
def correct_player(request: HttpRequest, study: Study, job_id: int) -> HttpResponse:
    return correct_in(request, study, selection.added_by(get_object_or_404(study.jobs, pk=job_id)))
