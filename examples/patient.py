from dealhall import Agent


class Patient(Agent):
    def decide(self, table):
        if table.offer and table.payoff(table.offer) > 0 and table.turns_left < 3:
            return table.accept()
        return table.propose(price=table.limits.best, text="That is the going rate.")
