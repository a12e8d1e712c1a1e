"""The English that the reader knows: phrases, by the part they play in bargaining."""

from enum import Enum, auto
from typing import NamedTuple


class Tag(Enum):
    ITEM = auto()
    NUMBER = auto()
    A = auto()
    THE = auto()
    ALL = auto()
    BOTH = auto()
    HALF = auto()
    PART = auto()
    SOME = auto()
    MORE = auto()
    OTHER = auto()
    REST = auto()
    EVERYTHING = auto()
    NOTHING = auto()
    EACH = auto()
    SPLIT = auto()
    THEM = auto()
    UNIT = auto()
    THING = auto()
    SELF = auto()
    ME = auto()
    YOU = auto()
    WE = auto()
    SEAT = auto()
    CALLED = auto()
    MINE = auto()
    YOURS = auto()
    TAKE = auto()
    HAVE = auto()
    WANT = auto()
    DO = auto()
    BE = auto()
    GIVE = auto()
    FOR = auto()
    TO = auto()
    EXCEPT = auto()
    WITHOUT = auto()
    NOT = auto()
    VALUE = auto()
    ASIDE = auto()
    AND = auto()
    COMMA = auto()
    OR = auto()
    BUT = auto()
    IF = auto()
    THEN = auto()
    SUGGEST = auto()
    ALSO = auto()
    YES = auto()
    DEAL = auto()
    NO = auto()
    REFUSE = auto()
    QUIT = auto()
    EARLIER = auto()
    THEIRS = auto()
    STOP = auto()
    ASK = auto()
    BREAK = auto()
    COLON = auto()
    OPEN = auto()
    CLOSE = auto()
    LABEL = auto()
    SKIP = auto()
    WORD = auto()


class Word(NamedTuple):
    tag: Tag
    text: str = ""
    value: int = 0
    """A number's amount, an item's index, or a named seat's."""
    plural: bool = False
    start: int = 0
    end: int = 0


# Apostrophes are dropped before look-up, and "_" joins the words of a phrase. The longest phrase wins.
_PHRASES = {
    Tag.A: "a an",
    Tag.THE: "the those these your my",
    Tag.ALL: "all every",
    Tag.BOTH: "both",
    Tag.HALF: "half",
    Tag.SOME: "some any few a_few most much enough a_lot lots plenty a_little a_bit many majority",
    Tag.MORE: "more another",
    Tag.OTHER: "other remaining leftover last",
    Tag.REST: """rest remainder else everything_else all_else every_thing_else others other_items other_stuff
        other_things remaining_items whats_left what_is_left whatever_is_left all_the_rest balance
        what_remains everything_left leftovers other_two_items other_2_items whats_remaining anything_else
        other_supplies remaining_supplies""",
    Tag.EVERYTHING: "everything every_thing it_all all_items all_the_items all_of_the_items",
    Tag.NOTHING: "nothing none",
    Tag.EACH: "each for_each from_each apiece a_piece",
    Tag.SPLIT: "split splitting share divide",
    Tag.THEM: "them it em those_too",
    Tag.UNIT: """of package packages pack packs packet packets unit units bundle bundles box boxes bottle
        bottles case cases piece pieces portion portions bag bags x extra additional single whole supply
        supplies pkg pkgs out_of of_mine of_yours from_the block blocks stack stacks serving servings lot_of
        amount quantity set sets""",
    Tag.THING: """item items thing things day days night nights hour hours week weeks year years people kids
        children person time times more_item other_item more_thing other_thing""",
    Tag.SELF: "i ill id im ive",
    Tag.ME: "me myself us",
    Tag.YOU: "you u youll youd youre ya yourself youve",
    Tag.WE: "we we'll we're wed weve lets let_us",
    Tag.MINE: "my_share mine ours my_way",
    Tag.YOURS: "your_share yours urs your_way",
    Tag.TAKE: """take choose pick takes taking took keep keeping kept grab keeps buy buys buying bought
        purchase claim snag hold hold_on_to hold_onto""",
    Tag.HAVE: "have having had has get gets getting gettin got receive receives receiving end_up_with",
    Tag.WANT: """want wanted wanting wanna need needed needing like love prefer require use interested_in
        ask_for asking_for looking_for request requesting hoping_for get_by_with do_with gimme retain
        must_have have_to_have accept settle_for happy_with ok_with okay_with fine_with good_with live_with
        welcome_to make_do_with make_due_with get_by_on""",
    Tag.BE: "is are was were",
    Tag.DO: "do go_with go_for agree_to",
    Tag.GIVE: """give giving gave gives offer offering offered leave leaving leaves give_up giving_up spare
        part_with parting_with forfeit throw_in trade trading swap exchange let_go concede forgo cede
        relinquish sacrifice provide lose allow grant send pass""",
    Tag.FOR: "for in_exchange_for in_return_for",
    Tag.TO: "to",
    Tag.EXCEPT: "except except_for minus apart_from other_than besides",
    Tag.WITHOUT: "without",
    Tag.NOT: "not dont cant cannot wont wouldnt doesnt never couldnt didnt isnt arent unable",
    Tag.VALUE: """worth value values valued valuable worthless useless point points pts important priority
        priorities pays pay cost costs mean means no_use no_good preference""",
    Tag.ASIDE: """because how_do how_to how_should there_are there_is theres who since as cause already
        brought packed instead_of rather_than how_many how_much which why when needs requires uses wants""",
    Tag.AND: "and & + plus n along_with as_well_as / with",
    Tag.COMMA: ",",
    Tag.OR: "or",
    Tag.BUT: "but however though",
    Tag.IF: "if unless as_long_as so_long_as provided in_exchange in_return",
    Tag.THEN: "while then so whereas",
    Tag.SUGGEST: """how_about would_you_consider what_about how_bout what_if why_dont propose suggest
        would_you_mind do_you_mind dont_mind""",
    Tag.ALSO: "also too as_well in_addition add",
    Tag.YES: """ok okay k kk yes yeah yep yup yea sure fine alright all_right agreed agree great perfect cool
        awesome excellent good works done fair thanks thank_you thx ty no_problem no_worries accepted
        can_do_that that_will_work that_would_work that_can_work will_do correct absolutely confirm
        confirmed""",
    Tag.DEAL: "deal",
    Tag.NO: "no",
    Tag.REFUSE: "nope nah no_way no_thanks no_thank_you no_can_do no_go negative unfair disagree reject",
    Tag.QUIT: """no_deal no_deals no_agreement walk_away walking_away impasse changed_my_mind take_that_back
        take_it_back deal_is_off deals_off withdraw""",
    Tag.EARLIER: "original originally initial first_offer first_deal first_option first_proposal",
    Tag.THEIRS: """your_offer your_deal your_proposal your_terms your_last_offer previous earlier_offer
        to_yours""",
    Tag.STOP: ". ! ;",
    Tag.ASK: "?",
    Tag.SKIP: "just only thats_it thats_all at_least atleast really please at_all that_way would_be_willing",
    Tag.COLON: ": =",
    Tag.OPEN: "(",
    Tag.CLOSE: ")",
    Tag.LABEL: "project option round step",
}
PHRASES = {tuple(phrase.split("_")): tag for tag, phrases in _PHRASES.items() for phrase in phrases.split()}
PHRASES["\n",] = Tag.BREAK

_COUNTING = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty"""
PARTS = {"third": 3, "thirds": 3, "quarter": 4, "quarters": 4}
NUMBERS = {word: n for n, word in enumerate(_COUNTING.split())} | {"couple": 2, "pair": 2, "dozen": 12}
