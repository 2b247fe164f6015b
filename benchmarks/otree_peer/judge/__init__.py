"""Twenty rounds of one page: a game's moves, a score, a reason and the memory check."""

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, models

MOVES = ["7g7f"] * 100


class C(BaseConstants):
    NAME_IN_URL = "judge"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 20


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    score = models.IntegerField(min=1, max=5)
    reason = models.LongStringField(blank=True)
    remembered = models.BooleanField()


class Judge(Page):
    form_model = "player"
    form_fields = ["score", "reason", "remembered"]

    @staticmethod
    def js_vars(player: Player) -> dict[str, list[str]]:
        return {"moves": MOVES}


page_sequence = [Judge]
