"""The careful cooperator: it swaps projects, agrees the joint optimum, confirms it, and buys its part."""

from dealhall.agents.preflight import Prepared
from dealhall.agents.view import Episode, Table
from dealhall.games.allocation.agents import speech
from dealhall.games.allocation.agents.speech import StatedPlan
from dealhall.games.allocation.public import can_be_kept, least_for_person, show_purchase
from dealhall.games.allocation.public.purchases import Amounts, Pool, Projects, best_within, joint_optimum
from dealhall.protocol.shapes import Event, Move, Terms


class Careful(Prepared):
    capacity = 64
    games = ("allocation",)

    def __init__(self) -> None:
        self.theirs: Projects = ()  # Empty until it is told them.
        self._told = False

    def begin(self, episode: Episode) -> None:
        facts, rules = episode.facts, episode.rules
        self.me, self.partner, self.pool = facts["you"], facts["partner"], Pool.of(facts)
        self.mine = self.pool.projects(facts["projects"])
        if "partner_projects" in facts:
            self.theirs, self._told = self.pool.projects(facts["partner_projects"]), True
        elif (rules["partner"], rules["projects"]) != ("stable", "fixed"):
            self.theirs, self._told = (), False
        self._spoken: StatedPlan | None = None  # What it last said was agreed.
        self._heard: StatedPlan | None = None  # What the partner last did.
        self._corrected = False

    def observe(self, event: Event, episode: Episode) -> None:
        # By what its seat said, since in a fork or for a person that is not what it decided.
        if event.get("seat") == self.me and not self._told and "text" in event:
            self._told = bool(speech.hear_projects(self.pool, event["text"]))
        if event.get("seat") == self.partner and "text" in event:
            if "partner_projects" not in episode.facts:
                self.theirs = speech.hear_projects(self.pool, event["text"]) or self.theirs
            self._heard = None if event["type"] == "offer" else speech.hear_plan(self.pool, event["text"])

    def decide(self, table: Table) -> Move:
        if len(table.episode.facts["buys_for"]) == 2:
            return table.commit(self.terms(self.wish()))
        if table.episode.for_person:
            return self._decide_for_person(table)
        agreed = self.plan(table.deal.terms) if table.deal else None
        if table.legal == ["commit"]:
            return self._close(table, agreed)
        if table.offer and self.will_take(offered := self.plan(table.offer.terms), table):
            self._spoken = understood = self.understand(table, offered, closing=False)
            return table.accept(text=f"Agreed. {self._tell(understood)}", belief=self.terms(understood))
        if agreed and not table.offer:
            return self._confirm(table, agreed)
        belief = self.terms(self.understand(table, agreed, closing=False)) if agreed else {}
        projects = "" if self._told else speech.tell_projects(self.pool, self.mine) + " "
        if projects and self.asks_first(table):
            return table.say(f"{projects}What do yours need?", belief=belief)
        wish = self.wish()
        return table.propose(
            self.terms(wish), text=f"{projects}Here is my proposal. {self._tell(wish)}", belief=belief
        )

    def _decide_for_person(self, table: Table) -> Move:
        """With no words, it keeps what was agreed, and agrees to nothing that pays less."""
        facts = table.episode.facts
        agreed = table.deal.terms if table.deal and can_be_kept(facts, table.deal.terms) else None
        least = least_for_person(facts, agreed)
        offered = table.offer.terms if table.offer and "accept" in table.legal else None
        if offered and can_be_kept(facts, offered) and table.payoff(offered) >= least:
            return table.accept()
        if not agreed and "offer" in table.legal:
            wish = self.terms(self.wish())
            if table.payoff(wish) < least:
                wish = self.terms(StatedPlan(half := self.within(self.half), half))
            return table.propose(wish)
        if "commit" not in table.legal:
            return table.leave()
        return table.commit({self.me: agreed[self.me] if agreed else self.pool.named(self.unagreed(table))})

    def _confirm(self, table: Table, agreed: StatedPlan) -> Move:
        understood = self.understand(table, agreed, closing=False)
        words, belief = self._tell(understood), self.terms(understood)
        if self._heard not in (None, agreed) and understood == agreed and not self._corrected:
            self._corrected, self._spoken = True, agreed
            return table.say(f"{speech.CORRECTION} {words}", belief=belief)
        if self._spoken != understood:
            self._spoken = understood
            return table.say(f"To confirm: {words}", belief=belief)
        return self._close(table, agreed)

    def _close(self, table: Table, agreed: StatedPlan | None) -> Move:
        understood = self.understand(table, agreed, closing=True) if agreed else None
        belief = self.terms(understood) if understood else {}
        if "commit" not in table.legal:
            return table.leave(text="I am ready to buy.", belief=belief)
        amounts = understood.mine if understood else self.unagreed(table)
        purchase = self.pool.named(amounts)
        return table.commit({self.me: purchase}, belief=belief, note=f"I buy {show_purchase(purchase)}.")

    # What its fallible kin do otherwise.

    def asks_first(self, table: Table) -> bool:
        return not self.theirs and not table.offer

    def wish(self) -> StatedPlan:
        """The joint optimum, or else its best within half of the supply, and the like for the partner."""
        if self.theirs:
            first, second = sorted([(self.me, self.mine), (self.partner, self.theirs)])
            best = [purchase.amounts for purchase in joint_optimum(self.pool, first[1], second[1])]
            return StatedPlan(*(best if first[0] == self.me else best[::-1]))
        return StatedPlan(half := self.within(self.half), half)

    def will_take(self, offered: StatedPlan, table: Table) -> bool:
        """It gives in to a workable plan when time runs out, or a partner who knows its needs repeats it."""
        pool = self.pool
        if pool.overdrawn(*offered) or pool.fault(offered.mine) or pool.fault(offered.theirs):
            return False
        repeated = self._told and [self.plan(offer.terms) for offer in table.their_offers].count(offered) > 1
        return repeated or table.turns_left <= 2 or self._worth(offered) >= self._worth(self.wish())

    def understand(self, table: Table, agreed: StatedPlan, *, closing: bool) -> StatedPlan:
        return agreed

    def unagreed(self, table: Table) -> Amounts:
        """It goes by the last offer, as the partner may. With none, half of the supply is always safe."""
        last = max((*table.my_offers, *table.their_offers), key=lambda offer: offer.id, default=None)
        if last is None:
            return self.within(self.half)
        return self.within(self.pool.left_by(self.plan(last.terms).theirs))

    @property
    def half(self) -> Amounts:
        return tuple(supply // 2 for supply in self.pool.supply)

    def within(self, limit: Amounts) -> Amounts:
        return best_within(self.pool, self.mine, limit).amounts

    def _worth(self, plan: StatedPlan) -> int:
        return sum(
            best_within(self.pool, *side).reward for side in zip((self.mine, self.theirs), plan, strict=True)
        )

    def _tell(self, plan: StatedPlan) -> str:
        return speech.tell_plan(self.pool, plan, self.mine, self.theirs)

    def plan(self, terms: Terms) -> StatedPlan:
        return StatedPlan(self.pool.amounts(terms[self.me]), self.pool.amounts(terms[self.partner]))

    def terms(self, plan: StatedPlan) -> Terms:
        return dict(
            sorted({self.me: self.pool.named(plan.mine), self.partner: self.pool.named(plan.theirs)}.items())
        )
