from django.apps import AppConfig
from django.utils.translation import gettext

from survey.analysis.language import use_translator


class SurveyConfig(AppConfig):
    name = "survey"

    def ready(self) -> None:
        use_translator(gettext)
