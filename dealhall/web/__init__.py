"""The pages: play, host, watch and replay. They are native ES modules, served as they are."""
