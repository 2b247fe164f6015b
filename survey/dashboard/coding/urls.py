from django.urls import include, path

from survey.dashboard.coding import codebook, overview, settling

_PAGES = [
    path("", overview.overview, name="coding"),
    path("suggestions/", overview.switch_suggestions, name="coding_suggestions"),
    path("coders/", overview.add_coder, name="coder_add"),
    path("coders/<int:number>/revoke/", overview.revoke_coder, name="coder_revoke"),
    path("coders/<int:number>/reissue/", overview.reissue_coder, name="coder_reissue"),
    path("coders/<int:number>/set-aside/", overview.set_aside, name="coder_set_aside"),
    path("texts/", settling.text_list, name="coding_texts"),
    path("texts/<slug:handle>/", settling.settle_text, name="coding_settle"),
    path("codebook/", codebook.category_list, name="codebook"),
    path("codebook/new/", codebook.edit_category, name="category_add"),
    path("codebook/<slug:key>/edit/", codebook.edit_category, name="category_edit"),
    path("codebook/<slug:key>/retire/", codebook.retire, name="category_retire"),
    path("codebook/<slug:key>/restore/", codebook.restore, name="category_restore"),
]

urlpatterns = [path("studies/<slug:slug>/coding/", include(_PAGES))]
