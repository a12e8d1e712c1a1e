"""The rules half of the duo battle. The battle itself is Pokémon Showdown's, which is its referee."""
