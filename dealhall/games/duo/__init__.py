"""The duo battle: two partners plan each turn of a Pokémon Showdown battle."""
