"""Researchers log in and out, and change their password."""

from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.contrib.auth import views
from django.contrib.auth.forms import AuthenticationForm
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from survey.limits import Limit
from survey.site.errors import error_page

# Failed logins from one address.
ONE_ACCOUNT = Limit("login", 5, timedelta(minutes=15))
ANY_ACCOUNT = Limit("logins", 50, timedelta(minutes=15))


class LoginView(views.LoginView):
    template_name = "site/login.html"

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        # As the form will read it, so that another spelling of a name earns no more attempts.
        field = AuthenticationForm.base_fields["username"]
        name = field.to_python(request.POST.get("username")) or ""
        # Counted before the password is checked, so that guesses sent all at once count too.
        if not (ONE_ACCOUNT.allow(request, name) and ANY_ACCOUNT.allow(request)):
            return error_page(
                request, 429, _("Too many attempts"), _("Wait 15 minutes, then log in again.")
            )
        form = self.get_form()
        if not form.is_valid():
            return self.form_invalid(form)
        ONE_ACCOUNT.refund(request, name)
        ANY_ACCOUNT.refund(request)
        return self.form_valid(form)


class PasswordChangeView(views.PasswordChangeView):
    template_name = "site/password.html"
    success_url = "/dashboard/"

    def form_valid(self, form: Any) -> HttpResponse:
        messages.success(self.request, _("Your password has been changed."))
        return super().form_valid(form)
