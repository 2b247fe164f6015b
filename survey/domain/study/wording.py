"""What a new study says to its participants, until the researcher rewrites it."""

from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import get_language

Wording = dict[str, str]


def in_language(wording: Wording, language: str | None = None) -> str:
    """The text in the given or active language, or else in whichever one was written."""
    code = (language or get_language() or "en").partition("-")[0]
    return next((text for text in (wording.get(code), *wording.values()) if text), "")


DEFAULT_TITLE: Wording = {
    "en": "Human or computer? A study of shogi games",
    "ja": "人間か、コンピュータか ― 棋譜の印象調査",
}

DEFAULT_INFORMATION: Wording = {
    "en": (
        "We are studying what makes shogi look as if a person played it. You will replay some "
        "games, and say for each whether one of its players seems to you a human or a computer, "
        "and why. The winner is not shown, and a record may stop before its game did. There are "
        "a few short questions before and after.\n\n"
        "This is no test of your skill: we want your own impression. Please judge alone, without "
        "shogi software or a search for the games, and do not discuss them with others who may "
        "take part. We do not say how many of the games were played by people.\n\n"
        "We store your answers, the time you spend on each game and how far you replay it. We do "
        "not store your IP address, and your name does not appear in the results.\n\n"
        "Taking part is voluntary. You may stop at any time without giving a reason, and erase "
        "your answers from the link at the foot of each page."
    ),
    "ja": (
        "この調査は、将棋の指し手がどのようなときに「人間らしく」見えるのかを調べるものです。"
        "棋譜を1局ずつご覧いただき、指定された側の対局者が人間とコンピュータのどちらに見えるかを、"
        "理由とともにお答えください。勝敗は表示されず、棋譜が途中までの場合もあります。"
        "前後に簡単なアンケートがあります。\n\n"
        "棋力を試すものではありませんので、感じたままをお聞かせください。"
        "将棋ソフトや棋譜検索は使わず、お一人でご判断をお願いします。"
        "また、参加される可能性のある方には、棋譜の内容をお話しにならないでください。"
        "人間の棋譜が何局含まれているかはお伝えしていません。\n\n"
        "記録するのは、ご回答の内容、各局にかけた時間、何手目まで再生したかです。"
        "IPアドレスは保存せず、お名前が調査結果に載ることもありません。\n\n"
        "ご参加は任意です。理由を告げずにいつでも中止でき、"
        "各ページ下部のリンクからご回答を消去することもできます。"
    ),
}

LIVE_TITLE: Wording = {
    "en": "Human or computer? Play shogi, then say",
    "ja": "人間か、コンピュータか ― 対局相手の印象調査",
}

_MIXED_OPPONENTS: Wording = {
    "en": (
        "We are studying what makes a shogi opponent feel like a person. You will play some games "
        "with a clock. Each opponent is drawn at random, and is either another participant or a "
        "computer program. We do not say which, nor how often you will meet each. After each game "
        "you say whether your opponent seemed to you a human or a computer, and why. A participant "
        "who plays you says the same of you."
    ),
    "ja": (
        "この調査は、将棋の対局相手がどのようなときに「人間らしく」感じられるのかを調べるものです。"
        "持ち時間のある対局を何局か指していただきます。相手は毎局無作為に決まり、"
        "ほかの参加者かコンピュータのどちらかです。どちらであるか、また何局ずつ当たるかはお伝えしません。"
        "対局のたびに、相手が人間とコンピュータのどちらに思えたかを、理由とともにお答えください。"
        "相手が参加者の場合は、その方も同じようにあなたについて回答します。"
    ),
}

_ENGINE_OPPONENTS: Wording = {
    "en": (
        "We are studying what makes a shogi opponent feel like a person. You will play some games "
        "with a clock. Every opponent is a computer program, drawn at random; we do not say which. "
        "After each game you say how much your opponent seemed to you like a human or a computer, "
        "and why."
    ),
    "ja": (
        "この調査は、将棋の対局相手がどのようなときに「人間らしく」感じられるのかを調べるものです。"
        "持ち時間のある対局を何局か指していただきます。相手はすべてコンピュータで、毎局無作為に決まります。"
        "どのプログラムかはお伝えしません。"
        "対局のたびに、相手が人間とコンピュータのどちらのように感じられたかを、理由とともにお答えください。"
    ),
}

_PLAYING: Wording = {
    "en": (
        "There are a few short questions before and after. Winning is not the point: play as you "
        "usually do, alone and without shogi software, and do not discuss a game with others who "
        "take part. If you leave a game, your clock runs on and you lose on time.\n\n"
        "We store your moves, the time that each took, and your answers. We do not store your IP "
        "address, and your name appears neither to an opponent nor in the results.\n\n"
        "Taking part is voluntary. You may stop at any time without giving a reason, and erase "
        "your answers from the link at the foot of each page."
    ),
    "ja": (
        "前後に簡単なアンケートがあります。勝ち負けを競うものではありませんので、"
        "将棋ソフトは使わず、お一人でふだんどおりに指してください。"
        "ほかの参加者とは対局の内容をお話しにならないでください。"
        "対局の途中で離れると時計は進み続け、時間切れ負けになります。\n\n"
        "記録するのは、指し手、一手ごとの消費時間、ご回答の内容です。"
        "IPアドレスは保存せず、お名前が対局相手に伝わることも、調査結果に載ることもありません。\n\n"
        "ご参加は任意です。理由を告げずにいつでも中止でき、"
        "各ページ下部のリンクからご回答を消去することもできます。"
    ),
}

_SHARED_GAMES: Wording = {
    "en": (
        "A game against another participant is theirs too. If you withdraw, your answers and "
        "everything that links you to that game are erased, but its moves and your opponent's "
        "answers about it stay. If you both agree to sharing, its moves may be shown, without "
        "names, in a later study."
    ),
    "ja": (
        "ほかの参加者との対局は、その方の対局でもあります。参加を取りやめた場合、"
        "あなたのご回答と、あなたとその対局を結びつける情報は消去されますが、"
        "指し手と、その対局についての相手の回答は残ります。"
        "お二人ともデータの公開に同意された場合は、その棋譜を匿名で今後の調査に使うことがあります。"
    ),
}


def _sheet(*parts: Wording) -> Wording:
    return {code: "\n\n".join(part[code] for part in parts) for code in parts[0]}


LIVE_INFORMATION = _sheet(_MIXED_OPPONENTS, _PLAYING, _SHARED_GAMES)
ENGINES_ONLY_INFORMATION = _sheet(_ENGINE_OPPONENTS, _PLAYING)

DEFAULT_CONSENT: Wording = {
    "en": "I have read the information above, and I agree to take part.",
    "ja": "上記の説明を読み、調査への参加に同意します。",
}

DEFAULT_GROUPS: dict[str, Wording] = {
    "professional": {"en": "Professional", "ja": "プロ（棋士・女流棋士）"},
    "amateur": {"en": "Amateur", "ja": "アマチュア"},
}


@dataclass(frozen=True)
class DefaultQuestion:
    stage: str
    key: str
    prompt: Wording
    kind: str = "text"
    choices: list[dict[str, Any]] = field(default_factory=list)


def scale(*labels: Wording) -> list[dict[str, Any]]:
    """The five points of a scale, from the labels of all five or of its two ends."""
    five = (labels[0], {}, {}, {}, labels[1]) if len(labels) == 2 else labels
    return [{"key": str(point), "label": label} for point, label in enumerate(five, 1)]


DEFAULT_QUESTIONS = (
    DefaultQuestion(
        "pre",
        "strength",
        {
            "en": "How would you describe your shogi strength and experience?",
            "ja": "ご自身の棋力や将棋歴について教えてください。",
        },
    ),
    DefaultQuestion(
        "pre",
        "human_play",
        {
            "en": "What, in your view, marks play as human?",
            "ja": "「人間らしい将棋」とは、どのようなものだとお考えですか。",
        },
    ),
    DefaultQuestion(
        "pre",
        "watch_for",
        {
            "en": "What will you watch for, to tell a human from a computer?",
            "ja": "人間とコンピュータを見分けるとき、どのような点に注目しますか。",
        },
    ),
    DefaultQuestion(
        "pre",
        "unnatural_opponent",
        {
            "en": "Has a computer opponent ever felt unnatural to you? If so, in what way?",
            "ja": "コンピュータと対局して、不自然だと感じたことはありますか。"
            "あれば、どのような点か教えてください。",
        },
    ),
    DefaultQuestion(
        "post",
        "changed_view",
        {
            "en": "Did these games change your idea of human play? If so, how?",
            "ja": "棋譜をご覧になって、「人間らしい将棋」についてのお考えは変わりましたか。"
            "変わった場合は、どのように変わったか教えてください。",
        },
    ),
    DefaultQuestion(
        "post",
        "looked_human",
        {
            "en": "In which situations did the play look human?",
            "ja": "どのような場面で、人間らしいと感じましたか。",
        },
    ),
    DefaultQuestion(
        "post",
        "looked_computer",
        {
            "en": "In which situations did the play look like a computer's?",
            "ja": "どのような場面で、コンピュータらしいと感じましたか。",
        },
    ),
    DefaultQuestion(
        "post",
        "comments",
        {
            "en": "Is there anything else you would like to tell us?",
            "ja": "そのほか、お気づきの点があればご自由にお書きください。",
        },
    ),
)

LIVE_QUESTIONS = (
    *(question for question in DEFAULT_QUESTIONS if question.stage == "pre"),
    DefaultQuestion(
        "trial",
        "enjoyment",
        {
            "en": "How enjoyable was this opponent to play?",
            "ja": "この相手との対局は、どのくらい楽しめましたか。",
        },
        "scale",
        scale(
            {"en": "Not at all", "ja": "まったく楽しめなかった"},
            {"en": "Very much", "ja": "とても楽しめた"},
        ),
    ),
    DefaultQuestion(
        "post",
        "changed_view",
        {
            "en": "Did these games change your idea of human play? If so, how?",
            "ja": "対局してみて、「人間らしい将棋」についてのお考えは変わりましたか。"
            "変わった場合は、どのように変わったか教えてください。",
        },
    ),
    *DEFAULT_QUESTIONS[-3:],
)
