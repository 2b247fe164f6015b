"""Sorting reasons and questionnaire answers into categories. Results read what is named here."""

from survey.domain.coding.agreement import CategoryAgreement as CategoryAgreement
from survey.domain.coding.agreement import category_agreement as category_agreement
from survey.domain.coding.codebook import active_categories as active_categories
from survey.domain.coding.outcome import CoderCode as CoderCode
from survey.domain.coding.outcome import CodingSummary as CodingSummary
from survey.domain.coding.outcome import FinalCode as FinalCode
from survey.domain.coding.outcome import coder_codes as coder_codes
from survey.domain.coding.outcome import coding_summary as coding_summary
from survey.domain.coding.outcome import final_codes as final_codes
from survey.domain.coding.outcome import unasked as unasked
from survey.domain.coding.readings import catch_up as catch_up
